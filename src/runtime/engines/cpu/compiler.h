// From a kernel to an object file.
#pragma once

#include <string>

#include "runtime/engines/cpu/layout.h"

namespace brcc::cpu {

/// Registers the host with LLVM, once, and returns the model of its processor.
const std::string& hostProcessor();

/// An object file with the symbols of `entry.h`, tuned for the host.
std::string compile(const lift::Kernel& kernel, const Target& target, Layout layout);

}  // namespace brcc::cpu
