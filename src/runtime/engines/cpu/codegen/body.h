// One gang's run through a kernel, with masks where its threads part.
#pragma once

#include "runtime/engines/cpu/codegen/accesses.h"
#include "runtime/engines/cpu/codegen/pieces.h"

namespace brcc::cpu {

/// What the code around the body gives it.
struct Surroundings {
  std::vector<llvm::Value*> parameters;
  std::vector<Region> regions;
  llvm::Value* exceedsCache;
  llvm::Value* column;          ///< Of the first thread; in a compute shader, its number in the group.
  llvm::Value* row;             ///< In a compute shader, the group.
  llvm::Value* threads;         ///< How many are inside the launch, from 1 to the gang's size.
  std::array<Parts, 2> pixels;  ///< Each thread's column and row, if the gang spans rows.
  Pieces* pieces;
};

/// Emits the body at the gang's insertion point, with its variables in stack slots. A barrier is only a fence.
void emitBody(Gang& gang, const lift::Kernel& kernel, const lift::Shapes& shapes, const Surroundings& surroundings);

}  // namespace brcc::cpu
