// The IR's arithmetic as LLVM instructions.
#pragma once

#include "runtime/engines/cpu/codegen/gang.h"

namespace brcc::cpu {

/// The operands are all scalars or all single vectors, and either way give the same bits.
llvm::Value* emitOperation(Gang& gang, ir::Op op, llvm::Value* a, llvm::Value* b = nullptr, llvm::Value* c = nullptr);

/// `a % b`, without a division if `a` is less than twice `b`, as an index that wraps around a border is. It branches,
/// so it cannot leave a loop.
llvm::Value* emitLikelyWrap(Gang& gang, llvm::Value* a, llvm::Value* b);

}  // namespace brcc::cpu
