// The parts of the generated files. Not for use outside this folder.
#pragma once

#include "compiler/stub/stub.h"

namespace brcc::stub {

/// Takes from the host code what C++ must not see twice or at all, and gives the header's type definitions.
std::string exportTypes(const sema::Module& module, syntax::HostCode& host, Diagnostics& diagnostics);

void appendDescriptors(std::string& text, const Kernel& kernel, const Options& options);
std::string classesOf(std::span<const Kernel> kernels);
std::string operatorsOf(const signature::KernelSignature& kernel, const Options& options);

/// The kernels as plain C++, for `-p cpu`. It defines `SYMBOL_source` for each, and starts at `firstLine` of its file.
std::string sourceKernels(std::span<const Kernel> kernels, const sema::Module& module, const Options& options,
                          const SourceManager& sources, std::size_t firstLine);

/// The user's name, unless C++ has another use for it.
std::string cppName(std::string_view name);

}  // namespace brcc::stub
