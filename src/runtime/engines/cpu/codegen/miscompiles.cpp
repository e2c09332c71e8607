// On AVX-512, LLVM makes a `vpternlog` of `(a & m) | (b & ~m)` and of whatever it can rewrite to that. If a vector
// select then chooses between the result and `a` or `b`, it becomes the instruction's mask, and two of the patterns
// that reorder the operands for that permute the truth table wrongly (llvm-project issue 157929).
//
// So no select may touch bitwise logic, on either side: LLVM also moves a select that feeds `a ^ x` to after it. An
// arithmetic fence between the two is opaque to instruction selection, and is no instruction itself.
#include "runtime/engines/cpu/codegen/miscompiles.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace brcc::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

const Value* beforeCasts(const Value* value) {
  while (const auto* cast = llvm::dyn_cast<llvm::BitCastInst>(value)) value = cast->getOperand(0);
  return value;
}

/// A vector select, or a mask turned into numbers, of which LLVM makes one.
bool isChoice(const Value* value) {
  const bool takesMask = llvm::isa<llvm::SelectInst, llvm::SExtInst, llvm::ZExtInst>(value);
  const llvm::Type* mask = takesMask ? llvm::cast<Instruction>(value)->getOperand(0)->getType() : nullptr;
  return mask != nullptr && mask->isVectorTy() && mask->isIntOrIntVectorTy(1);
}

/// LLVM turns shifts into masks, and a sum of numbers that share no bit into an `or`.
bool mayBecomeLogic(const Value* value) {
  const auto isLogicOrShift = [](const Value* part) {
    const auto* inst = llvm::dyn_cast<Instruction>(beforeCasts(part));
    return inst != nullptr && (inst->isBitwiseLogicOp() || inst->isShift());
  };
  const auto* sum = llvm::dyn_cast<Instruction>(value);
  const bool isSum = sum != nullptr && (sum->getOpcode() == Instruction::Add || sum->getOpcode() == Instruction::Sub);
  return isSum ? llvm::any_of(sum->operands(), isLogicOrShift) : isLogicOrShift(value);
}

void putFenceBefore(llvm::Use& use) {
  llvm::IRBuilder<> builder(llvm::cast<Instruction>(use.getUser()));
  llvm::Type* type = use->getType();
  // The fence takes only reals.
  llvm::Type* reals =
      type->getWithNewType(type->getScalarSizeInBits() == 32 ? builder.getFloatTy() : builder.getDoubleTy());
  use = builder.CreateBitCast(builder.CreateArithmeticFence(builder.CreateBitCast(use, reals), reals), type);
}

}  // namespace

void avoidMiscompiles(llvm::Function& function, const Target& target) {
  if (!target.isAvx512) return;
  llvm::SmallVector<llvm::Use*> meetings;
  for (Instruction& user : llvm::instructions(function)) {
    for (llvm::Use& use : user.operands()) {
      if (!use->getType()->isVectorTy() || use->getType()->getScalarSizeInBits() < 32) continue;
      const Value* operand = beforeCasts(use);
      const bool isLogic = llvm::isa<llvm::BinaryOperator>(user) && mayBecomeLogic(&user);
      if (isChoice(&user) ? mayBecomeLogic(operand) : isLogic && isChoice(operand)) meetings.push_back(&use);
    }
  }
  for (llvm::Use* use : meetings) putFenceBefore(*use);
}

}  // namespace brcc::cpu
