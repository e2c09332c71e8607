// Atomics: a loop over the threads of a gang, whose operands have been staged in memory.
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <deque>

#include "runtime/engines/cpu/codegen/access.h"

namespace brcc::cpu {
namespace {

using llvm::Value;

class Atomic : Access {
public:
  Atomic(const AccessContext& context, const lift::Siblings& alone, const Active& active, bool sharesLoop)
      : Access(context, context.around.regions[context.function[alone[0]].imm], alone, active, false) {
    if (sharesLoop) staging_ = newStaging(g_);
    for (unsigned operand = 0; operand < rows.size(); ++operand) {
      if (!isUniform(operand)) stage(rows[operand], values_.vectors(inst_.args[operand]));
    }
  }

  /// One core runs a whole group.
  Value* takesLocks() { return region_.isPlanar() ? g_.getFalse() : context_.around.takesLocks; }

  void update(Value* thread, Value* takesLocks) {
    Value* address = element(g_.CreateZExt(operandOf(0, thread), g_.getInt64Ty()));
    Value* operand = operandOf(1, thread);
    Value* old = emitAtomicUpdate(g_, takesLocks, static_cast<ir::AtomicKind>(inst_.lane), address, operand,
                                  operandOf(2, thread));
    if (context_.isUsed[siblings_[0]]) g_.CreateAlignedStore(old, slotOf(1, thread), llvm::Align(4));
  }

  void updateActive() {
    forEachThread(active_.mask, [&](Value* thread) { update(thread, takesLocks()); });
  }

  void defineResult() {
    values_.define(siblings_[0], g_.each([&](unsigned part) {
      llvm::Type* type = g_.vectorType(inst_.type);
      return g_.CreateAlignedLoad(type, g_.CreateConstGEP1_64(type, stagingRow(rows[1]), part), llvm::Align(4));
    }));
  }

private:
  /// Where each operand is staged. Two have room for 64 bits, and the result replaces the first of those.
  static constexpr std::array rows{0U, 1U, 3U};

  bool isUniform(unsigned operand) const { return context_.shapes[inst_.args[operand]].isUniform(); }
  llvm::Type* typeOf(unsigned operand) { return g_.scalarType(context_.function[inst_.args[operand]].type); }
  Value* slotOf(unsigned operand, Value* thread) {
    return g_.CreateGEP(typeOf(operand), stagingRow(rows[operand]), thread);
  }
  Value* operandOf(unsigned operand, Value* thread) {
    if (isUniform(operand)) return values_.linear(inst_.args[operand]).base;
    return g_.CreateAlignedLoad(typeOf(operand), slotOf(operand, thread), llvm::Align(4));
  }

  const ir::Inst& inst_ = context_.function[siblings_[0]];
};

/// A vector's worth in each round. An update often waits for an earlier thread's of the same word, and the other
/// atomics fill that time.
void updateAll(Gang& g, std::deque<Atomic>& atomics) {
  llvm::BasicBlock* before = g.GetInsertBlock();
  g.flowInto(g.newBlock());
  llvm::PHINode* first = g.CreatePHI(g.getInt64Ty(), 2);
  for (unsigned lane = 0; lane < g.target.lanes; ++lane)
    for (Atomic& atomic : atomics) atomic.update(g.CreateAdd(first, g.getInt64(lane)), g.getFalse());
  Value* next = g.CreateAdd(first, g.getInt64(g.target.lanes));
  first->addIncoming(g.getInt64(0), before);
  first->addIncoming(next, g.GetInsertBlock());
  g.continueIf(g.CreateICmpEQ(next, g.getInt64(g.size())), first->getParent());
}

}  // namespace

Value* emitAtomicUpdate(Gang& gang, Value* takesLocks, ir::AtomicKind kind, Value* address, Value* operand,
                        Value* expected) {
  using enum llvm::AtomicRMWInst::BinOp;
  constexpr std::array operations{Add, And, Or, Xor, Min, Max, UMin, UMax, Xchg, Xchg, FAdd};
  constexpr auto order = llvm::AtomicOrdering::SequentiallyConsistent;
  const llvm::AtomicRMWInst::BinOp operation = operations[static_cast<unsigned>(kind)];
  const bool compares = kind == ir::AtomicKind::CompareExchange;
  llvm::Type* word = operand->getType();
  const llvm::Align size(word->getIntegerBitWidth() / 8);
  if (kind == ir::AtomicKind::FAdd)
    operand = gang.CreateBitCast(operand, size == 8 ? gang.getDoubleTy() : gang.getFloatTy());
  const auto locked = [&]() -> Parts {
    if (!compares) return {gang.CreateAtomicRMW(operation, address, operand, size, order)};
    return {gang.CreateExtractValue(gang.CreateAtomicCmpXchg(address, expected, operand, size, order, order), 0)};
  };
  const auto plain = [&]() -> Parts {
    Value* old = gang.CreateLoad(operand->getType(), address);
    Value* updated = llvm::buildAtomicRMWValue(operation, gang, old, operand);
    gang.CreateStore(compares ? gang.CreateSelect(gang.CreateICmpEQ(old, expected), updated, old) : updated, address);
    return {old};
  };
  return gang.CreateBitCast(gang.fastOrSlow(gang.CreateNot(takesLocks), plain, locked)[0], word);
}

void emitAtomics(const AccessContext& context, std::span<const Update> updates) {
  Gang& g = context.gang;
  std::deque<Atomic> atomics;
  Parts mask = updates[0].active.mask;
  Value* takesLocks = g.getFalse();
  for (const Update& update : updates) {
    takesLocks = g.CreateOr(atomics.emplace_back(context, update.atomic, update.active, !atomics.empty()).takesLocks(),
                            takesLocks);
    mask = g.both(mask, update.active.mask);
  }
  // Beside a locked instruction, it does not matter how the threads are found.
  g.fastOrSlow(
      g.CreateAnd(g.all(mask), g.CreateNot(takesLocks)), [&] { return updateAll(g, atomics), Parts(); },
      [&] { return std::ranges::for_each(atomics, &Atomic::updateActive), Parts(); });
  for (Atomic& atomic : atomics) atomic.defineResult();
}

}  // namespace brcc::cpu
