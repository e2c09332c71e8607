// The parts of the generated files. Not for use outside this folder.
#pragma once

#include "compiler/stub/stub.h"

namespace brcc::stub {

/// All that the files are made from.
struct Unit {
  std::span<const Kernel> kernels;
  const sema::Module& module;
  const syntax::Outline& outline;
  syntax::HostCode& host;
  const Options& options;
  const SourceManager& sources;
  Diagnostics& diagnostics;
  std::string ownNamespace;  ///< Another for each file, and the same each time.

  const sema::Function& functionOf(const Kernel& kernel) const;
};

// One for each dialect.
std::vector<File> brookPlusFiles(const Unit& unit);
std::vector<File> stanfordFiles(const Unit& unit);

// stub.cpp
/// With the banner and an include guard.
std::string guarded(std::string_view name, const std::string& contents);
/// Those of `-D`.
std::string macroDefinitions(const Options& options);
/// Declares those of `half`, `fixed`, `double4` and their like that the file uses.
std::string optionalTypes(const Unit& unit);
/// The user's name, unless C++ has another use for it.
std::string cppName(std::string_view name);

// helpers.cpp
/// A function that looks like kernel code, whether or not a kernel calls it.
bool mayBeSpareHelper(const syntax::Item& item);
/// Takes from the host code the functions and constants that are only for kernels.
void removeHelpers(const sema::Module& module, const syntax::Outline& outline, syntax::HostCode& host);

// exports.cpp
bool isStreamElement(const syntax::Item& item, const syntax::HostCode& host);
bool isPassedToKernel(const sema::Record& record, const sema::Module& module);
/// Nothing if no stream can hold the struct.
std::optional<signature::Element> streamElementOf(const sema::Record& record);
/// Moves types from the host code to the header, and gives their definitions.
std::string exportTypes(const Unit& unit);

// descriptors.cpp
/// The arrays of IL of every kernel, each followed by what `define` makes of the expression that describes it.
std::string descriptorsOf(const Unit& unit, std::string (*define)(const Kernel&, std::string_view description));

// classes.cpp
std::string classesOf(const Unit& unit);
std::string operatorsOf(const signature::KernelSignature& kernel, const Unit& unit);

// source_kernels.cpp
/// The kernels as plain C++, for `-p cpu`, to follow `before` in their file. It defines `SYMBOL_source` for each.
std::string sourceKernels(const Unit& unit, std::string_view before);
/// What a kernel's table of back ends has for "cpu" and "cpu-layouts", with those keys.
std::string sourceEntriesOf(const signature::KernelSignature& kernel, const Options& options);

}  // namespace brcc::stub
