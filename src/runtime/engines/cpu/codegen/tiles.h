// Tiles: the next few elements of each thread of a vector, turned so that one load gives the same word of all of them.
#pragma once

#include "runtime/engines/cpu/codegen/gang.h"

namespace brcc::cpu {

/// What a tile holds of each thread's memory: as much as a vector does.
inline unsigned tileRowBytes(const Target& target) { return 4 * target.lanes; }

/// Fills `tile`, whose i-th vector gets the i-th word after each of the elements at `indices`.
void fillTile(Gang& gang, llvm::Value* tile, llvm::Value* base, llvm::Value* indices, unsigned elementBytes);

}  // namespace brcc::cpu
