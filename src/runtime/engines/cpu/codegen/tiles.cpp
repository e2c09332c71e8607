#include "runtime/engines/cpu/codegen/tiles.h"

#include <llvm/IR/Module.h>

namespace brcc::cpu {
namespace {

using llvm::Value;

/// The processor cannot follow as many rows at once as a gang has.
constexpr unsigned bytesAhead = 192;

/// Swaps the blocks off the diagonal, and then those within each block.
void transpose(Gang& g, llvm::MutableArrayRef<Value*> rows) {
  const unsigned size = rows.size();
  for (unsigned block = size / 2; block != 0; block /= 2) {
    llvm::SmallVector<int, 16> upper, lower;
    for (unsigned lane = 0; lane < size; ++lane) {
      upper.push_back((lane & block) != 0 ? size + lane - block : lane);
      lower.push_back((lane & block) != 0 ? size + lane : lane + block);
    }
    for (unsigned row = 0; row < size; ++row) {
      if ((row & block) != 0) continue;
      Value *first = rows[row], *second = rows[row + block];
      rows[row] = g.CreateShuffleVector(first, second, upper);
      rows[row + block] = g.CreateShuffleVector(first, second, lower);
    }
  }
}

/// The tile's first vector holds the indices on entry.
void defineFiller(llvm::Function& function, const Target& target, unsigned elementBytes) {
  Gang g(function, target, 1);
  Value *tile = function.getArg(0), *base = function.getArg(1);
  llvm::Type* vector = g.vectorType(ir::Type::I32);
  llvm::SmallVector<Value*, 16> rows;
  for (unsigned thread = 0; thread < target.lanes; ++thread) {
    Value* index = g.CreateLoad(g.getInt32Ty(), g.CreateConstGEP1_64(g.getInt32Ty(), tile, thread));
    Value* row =
        g.CreateGEP(llvm::ArrayType::get(g.getInt8Ty(), elementBytes), base, g.CreateZExt(index, g.getInt64Ty()));
    rows.push_back(g.CreateAlignedLoad(vector, row, llvm::Align(1)));
    g.prefetch(g.CreateConstGEP1_64(g.getInt8Ty(), row, bytesAhead), Gang::Cache::Second);
  }
  transpose(g, rows);
  for (unsigned word = 0; word < target.lanes; ++word)
    g.CreateStore(rows[word], g.CreateConstGEP1_64(vector, tile, word));
  g.CreateRetVoid();
}

}  // namespace

void fillTile(Gang& gang, Value* tile, Value* base, Value* indices, unsigned elementBytes) {
  llvm::Module& module = *gang.function.getParent();
  const std::string name = "fill_tile_" + std::to_string(elementBytes);
  llvm::Function* filler = module.getFunction(name);
  if (filler == nullptr) {
    auto* type = llvm::FunctionType::get(gang.getVoidTy(), {gang.getPtrTy(), gang.getPtrTy()}, false);
    filler = llvm::Function::Create(type, llvm::Function::InternalLinkage, name, module);
    filler->setOnlyAccessesArgMemory();
    defineFiller(*filler, gang.target, elementBytes);
  }
  gang.CreateStore(indices, tile);
  gang.CreateCall(filler, {tile, base});
}

}  // namespace brcc::cpu
