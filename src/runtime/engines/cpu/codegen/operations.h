// The IR's arithmetic as LLVM instructions.
#pragma once

#include "runtime/engines/cpu/codegen/gang.h"

namespace brcc::cpu {

/// The operands are all scalars or all single vectors, and either way give the same bits.
llvm::Value* emitOperation(Gang& gang, ir::Op op, llvm::Value* a, llvm::Value* b = nullptr, llvm::Value* c = nullptr);

}  // namespace brcc::cpu
