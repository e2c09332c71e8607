// From a kernel to an object file.
#pragma once

#include <string>

#include "runtime/engines/cpu/layouts/layout.h"

namespace brcc::cpu {

/// Registers the host with LLVM and sets its options, once. LLVM keeps those for all its users in the process, of which
/// there are others only if the engine has it as a shared library.
void setUpLlvm();

/// The model, as LLVM names it.
const std::string& hostProcessor();

/// An object file with the symbols of `entry.h`, tuned for the host. With whole gangs, `border` is the kernel for
/// the threads outside the interior, if there can be any. It has the same tables.
std::string compile(const lift::Kernel& kernel, const lift::Kernel* border, const Target& target, Layout layout);

}  // namespace brcc::cpu
