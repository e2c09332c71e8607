// Runs a case in every way, and shrinks one whose results differ.
#pragma once

#include "differential/generator.h"

namespace brcc::differential {

/// Several cases in one file, since the C++ compiler is slow to start. Messages are numbered through the file.
struct Source {
  harness::SourceLibrary library;
  std::unique_ptr<driver::Compilation> compilation;
};

struct Ways {
  std::vector<std::string> engines;  ///< Besides `check`.
  bool includesSource = false;
  /// Compares the engines with `check` on one optimised shader, and leaves out the ways that test the compiler.
  bool testsOnlyEngines = false;
};

/// The kernels of several cases with the same flags under `-p cpu`; building them together is much quicker.
Source buildSource(std::span<const Case> cases);

/// How some way differs from `-O0` on `check`; nothing if all agree. Throws if the case does not compile.
std::optional<std::string> findMismatch(const Case& test, const Ways& ways, const Source* source);

/// Removes statements and subexpressions for as long as a mismatch remains.
Case shrink(Case test, const Ways& ways);

}  // namespace brcc::differential
