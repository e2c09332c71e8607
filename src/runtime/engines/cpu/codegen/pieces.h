// Cuts a large kernel into functions, since LLVM's time grows faster than the size of a function does.
#pragma once

#include "runtime/engines/cpu/codegen/gang.h"

namespace brcc::cpu {

class Pieces {
public:
  /// A kernel that is not `isLarge` stays whole.
  explicit Pieces(bool isLarge) : isLarge_(isLarge) {}

  /// Calls `emit` for each instruction of a block, and notes the runs of them that make a piece.
  void emitBlock(Gang& gang, const ir::Function& function, ir::BlockId id, llvm::function_ref<void(ir::Value)> emit);

  /// Moves each piece into a function of its own. Variables should be in registers by now.
  void extract(llvm::Function& function) const;

private:
  /// The blocks from `begin` up to `end` in the function's list, which are entered only at the first.
  struct Piece {
    llvm::BasicBlock* begin;
    llvm::BasicBlock* end;
  };

  bool isLarge_;
  std::vector<Piece> pieces_;  ///< Inner ones first.
  std::size_t extracted_ = 0;  ///< The instructions in pieces.
  std::size_t barriers_ = 0;
};

}  // namespace brcc::cpu
