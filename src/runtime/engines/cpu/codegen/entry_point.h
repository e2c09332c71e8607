// The function that the engine calls: loops over rows and gangs around a kernel's body.
#pragma once

#include "runtime/engines/cpu/layouts/layout.h"

namespace llvm {
class Module;
}

namespace brcc::cpu {

/// Defines the symbols of `entry.h`.
void emitEntryPoint(llvm::Module& module, const lift::Kernel& kernel, const lift::Kernel* border, const Target& target,
                    Layout layout);

}  // namespace brcc::cpu
