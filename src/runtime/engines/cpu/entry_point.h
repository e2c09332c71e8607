// The function that the engine calls: loops over rows and gangs around a kernel's body.
#pragma once

#include "runtime/engines/cpu/target.h"
#include "runtime/lift/kernel.h"

namespace llvm {
class Module;
}

namespace brcc::cpu {

/// Defines the symbols of `entry.h`. `parts` comes from `usefulParts`.
void emitEntryPoint(llvm::Module& module, const lift::Kernel& kernel, const Target& target, unsigned parts);

}  // namespace brcc::cpu
