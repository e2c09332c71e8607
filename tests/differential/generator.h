// Random kernels over the whole language, whose results are the same however they are run.
#pragma once

#include "harness/runner.h"

namespace brcc::differential {

/// Seeds take IEEE's multiplication and the legacy one in turns, in runs of this length.
inline constexpr std::uint64_t seedsWithOneRule = 20;

struct Case {
  std::uint64_t seed = 0;
  std::string kernel;  ///< Its name. Every name in the source ends in the seed, so that cases can share a file.
  /// One statement on a line. A line that ends in `//` is what keeps the kernel defined, and must stay as it is.
  std::string source;
  std::string flags;
  std::vector<std::vector<unsigned>> shapes;  ///< By parameter; empty for a constant.
  std::optional<harness::Domain> domain;
};

/// Approximate intrinsics agree only on one engine.
Case generate(std::uint64_t seed, bool allowsApproximate);

/// A short kernel of idioms, for which the cpu engine takes gangs of any size. `generate` gives one for every third
/// seed.
Case generateIdioms(std::uint64_t seed);

std::vector<harness::Data> randomArguments(const Case& test, const signature::KernelSignature& kernel);

}  // namespace brcc::differential
