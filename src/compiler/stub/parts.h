// The parts of the generated files. Not for use outside this folder.
#pragma once

#include "compiler/stub/stub.h"

namespace brcc::stub {

/// A function that looks like kernel code, whether or not a kernel calls it.
bool mayBeSpareHelper(const syntax::Item& item);
/// Takes from the host code the functions and constants that are only for kernels.
void removeHelpers(const sema::Module& module, const syntax::Outline& outline, syntax::HostCode& host);

/// Moves types from the host code to the header, and gives their definitions.
std::string exportTypes(const sema::Module& module, syntax::HostCode& host, Diagnostics& diagnostics);

void appendDescriptors(std::string& text, const Kernel& kernel, const Options& options);
/// A static kernel goes into `ownNamespace`, so that another file may have one of its name.
std::string classesOf(std::span<const Kernel> kernels, std::string_view ownNamespace);
std::string operatorsOf(const signature::KernelSignature& kernel, const Options& options,
                        std::string_view ownNamespace);

/// The kernels as plain C++, for `-p cpu`. It defines `SYMBOL_source` for each, and starts at `firstLine` of its file.
std::string sourceKernels(std::span<const Kernel> kernels, const sema::Module& module, const Options& options,
                          const SourceManager& sources, std::size_t firstLine);

/// The user's name, unless C++ has another use for it.
std::string cppName(std::string_view name);

}  // namespace brcc::stub
