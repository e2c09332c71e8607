#include "runtime/engines/cpu/codegen/pipeline.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Pass.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace brcc::cpu {
namespace {

// This pass manager finds analyses by itself; the newer one needs PassBuilder for that, which links every pass.
void run(llvm::Function& function, std::initializer_list<llvm::Pass*> passes) {
  llvm::legacy::FunctionPassManager manager(function.getParent());
  for (llvm::Pass* pass : passes) manager.add(pass);
  manager.doInitialization();
  manager.run(function);
  manager.doFinalization();
}

/// Also removes cycles of phis, which the unread forms of variables leave in loops.
void removeDeadCode(llvm::Function& function) {
  llvm::SmallVector<llvm::Instruction*> work;
  llvm::SmallPtrSet<llvm::Instruction*, 32> live;
  for (llvm::Instruction& inst : llvm::instructions(function)) {
    if ((inst.isTerminator() || inst.mayHaveSideEffects()) && live.insert(&inst).second) work.push_back(&inst);
  }
  while (!work.empty()) {
    for (llvm::Value* operand : work.pop_back_val()->operands()) {
      auto* inst = llvm::dyn_cast<llvm::Instruction>(operand);
      if (inst != nullptr && live.insert(inst).second) work.push_back(inst);
    }
  }
  for (llvm::Instruction& inst : llvm::instructions(function)) {
    if (!live.contains(&inst)) work.push_back(&inst);
  }
  for (llvm::Instruction* dead : work) dead->dropAllReferences();
  for (llvm::Instruction* dead : work) dead->eraseFromParent();
}

/// LLVM leaves a division in its loop, for fear of a divisor of 0. Says whether any moved.
bool hoistDivisions(llvm::Function& function) {
  bool hasMoved = false;
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    for (llvm::Instruction& inst : llvm::make_early_inc_range(*block)) {
      if (inst.getOpcode() != llvm::Instruction::UDiv) continue;
      for (const llvm::Loop* loop = loops.getLoopFor(block);
           loop != nullptr && loop->getLoopPreheader() != nullptr && loop->hasLoopInvariantOperands(&inst);
           loop = loop->getParentLoop())
        inst.moveBefore(*loop->getLoopPreheader(), loop->getLoopPreheader()->getTerminator()->getIterator());
      if (inst.getParent() == block) continue;
      // The first guard may have been folded away, under a branch that the division has now left.
      llvm::IRBuilder<> b(&inst);
      inst.setOperand(1, b.CreateBinaryIntrinsic(llvm::Intrinsic::umax, b.CreateFreeze(inst.getOperand(1)),
                                                 llvm::ConstantInt::get(inst.getType(), 1)));
      hasMoved = true;
    }
  }
  return hasMoved;
}

}  // namespace

// LLVM's own pass takes the function's length for each slot, and the updater can take its square for one that lives
// long. So the first serves a function with few slots, and otherwise those that are used all over.
void promoteSlots(llvm::Function& function, const llvm::Value* kept) {
  constexpr unsigned many = 128;
  const bool hasFewSlots = llvm::count_if(function.getEntryBlock(), [](const llvm::Instruction& inst) {
                             return llvm::isa<llvm::AllocaInst>(inst);
                           }) < many;
  llvm::SmallVector<llvm::AllocaInst*> busy;
  for (llvm::Instruction* inst : llvm::to_vector(llvm::make_pointer_range(function.getEntryBlock()))) {
    auto* slot = llvm::dyn_cast<llvm::AllocaInst>(inst);
    if (slot == nullptr) break;
    if (slot == kept || !llvm::isAllocaPromotable(slot)) continue;
    if (hasFewSlots || slot->hasNUsesOrMore(many)) {
      busy.push_back(slot);
      continue;
    }
    llvm::SmallVector<llvm::Instruction*> accesses;
    for (llvm::User* user : slot->users()) accesses.push_back(llvm::cast<llvm::Instruction>(user));
    llvm::SSAUpdater updater;
    llvm::LoadAndStorePromoter(llvm::SmallVector<const llvm::Instruction*>(accesses.begin(), accesses.end()), updater)
        .run(accesses);
    slot->eraseFromParent();
  }
  if (busy.empty()) return;
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(busy, dominators);
}

void simplifyBeforeSplitting(llvm::Function& function) {
  run(function, {llvm::createEarlyCSEPass()});
  removeDeadCode(function);
}

void optimize(llvm::Function& function) {
  run(function, {llvm::createEarlyCSEPass()});
  removeDeadCode(function);
  run(function, {llvm::createCFGSimplificationPass(), llvm::createLICMPass()});
  if (hoistDivisions(function)) run(function, {llvm::createLICMPass()});
  run(function, {llvm::createEarlyCSEPass()});
}

}  // namespace brcc::cpu
