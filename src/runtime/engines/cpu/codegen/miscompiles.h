// Keeps code that LLVM is known to compile wrongly away from its back end.
#pragma once

#include "runtime/engines/cpu/target.h"

namespace llvm {
class Function;
}

namespace brcc::cpu {

/// It must come after every pass that could make or move a `select`.
void avoidMiscompiles(llvm::Function& function, const Target& target);

}  // namespace brcc::cpu
