#include "runtime/engines/cpu/codegen/pieces.h"

#include <llvm/Transforms/Utils/CodeExtractor.h>

namespace brcc::cpu {
namespace {

/// In LLVM's instructions: enough that a call and its arguments cost little beside them.
constexpr std::size_t pieceSize = 1000;

llvm::BasicBlock* startBlock(Gang& gang) {
  gang.flowInto(gang.newBlock());
  return gang.GetInsertBlock();
}

/// LLVM visits every use of each input of a piece, in the whole function. So a piece gets its own copy of a popular
/// one.
void copyPopularInputs(const llvm::CodeExtractor& extractor, llvm::ArrayRef<llvm::BasicBlock*> blocks) {
  llvm::SetVector<llvm::Value*> inputs, outputs;
  extractor.findInputsOutputs(inputs, outputs, {});
  llvm::IRBuilder<> before(blocks.front()->getSinglePredecessor()->getTerminator());
  for (llvm::Value* input : inputs) {
    if (!input->hasNUsesOrMore(pieceSize)) continue;
    llvm::Value* copy = before.CreateFreeze(input);
    for (llvm::BasicBlock* block : blocks)
      for (llvm::Instruction& instruction : *block) instruction.replaceUsesOfWith(input, copy);
  }
}

}  // namespace

void Pieces::emitBlock(Gang& gang, const ir::Function& function, ir::BlockId id,
                       llvm::function_ref<void(ir::Value)> emit) {
  const auto loose = [&] { return gang.instructions() - extracted_; };
  llvm::BasicBlock* begin = isLarge_ ? startBlock(gang) : nullptr;
  std::size_t looseAtBegin = loose();
  for (const ir::Value value : function.blocks[id]) {
    const std::size_t barriersBefore = barriers_;
    emit(value);
    barriers_ += function[value].op == ir::Op::Barrier;
    // A gang resumes at a barrier from outside, so no piece can hold one.
    const bool hasBarrier = barriers_ != barriersBefore;
    if (!isLarge_ || (!hasBarrier && loose() - looseAtBegin < pieceSize)) continue;
    llvm::BasicBlock* end = startBlock(gang);
    if (!hasBarrier) {
      pieces_.push_back({begin, end});
      extracted_ += loose() - looseAtBegin;
    }
    begin = startBlock(gang);
    looseAtBegin = loose();
  }
}

void Pieces::extract(llvm::Function& function) const {
  if (pieces_.empty()) return;
  const llvm::CodeExtractorAnalysisCache analyses(function);
  for (const Piece& piece : pieces_) {
    std::vector<llvm::BasicBlock*> blocks;
    for (llvm::BasicBlock* block = piece.begin; block != piece.end; block = block->getNextNode())
      blocks.push_back(block);
    llvm::CodeExtractor extractor(blocks);
    copyPopularInputs(extractor, blocks);
    extractor.extractCodeRegion(analyses);
  }
}

}  // namespace brcc::cpu
