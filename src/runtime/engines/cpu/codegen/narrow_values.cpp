#include "runtime/engines/cpu/codegen/narrow_values.h"

#include <llvm/Analysis/VectorUtils.h>

#include "core/support/assert.h"

namespace brcc::cpu {

using ir::Op;
using llvm::Value;

NarrowValues::NarrowValues(Gang& gang, Values& values, const lift::Kernel& kernel, const lift::Shapes& shapes)
    : g_(gang),
      values_(values),
      f_(kernel.function),
      // One vector of words already holds the gang.
      lanes_(gang.parts > 1 ? NarrowLanes(kernel, shapes) : NarrowLanes()),
      type_(llvm::FixedVectorType::get(gang.getIntNTy(lanes_.bits()), gang.size())),
      vectors_(f_.insts.size()) {}

void NarrowValues::define(ir::Value load, Value* channels, device::Channel channel) {
  vectors_[load] = g_.CreateIntCast(channels, type_, !lift::rangeOf(channel).isNatural());
}

void NarrowValues::compute(ir::Value value) {
  if (has(value)) vectors_[value] = g_.CreateSExt(operation(f_[value]), type_);
}

Value* NarrowValues::stored(ir::Value store, llvm::Type* channel) {
  return g_.CreateTrunc(vectorOf(f_[store].args[2]), type_->getWithNewType(channel));
}

Parts NarrowValues::storedWords(ir::Value store) {
  Value* all = vectorOf(f_[store].args[2]);
  return g_.each([&](unsigned part) {
    Value* lanes = g_.CreateShuffleVector(all, llvm::createSequentialMask(part * g_.target.lanes, g_.target.lanes, 0));
    return g_.CreateZExt(lanes, g_.vectorType(ir::Type::I32));
  });
}

Value* NarrowValues::vectorOf(ir::Value value, std::optional<lift::Range> limits) {
  if (has(value)) return vectors_[value];
  Value* shared = values_.linear(value).base;
  if (limits) {
    shared = g_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, shared, g_.getInt32(limits->least));
    shared = g_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, shared, g_.getInt32(limits->most));
  }
  return g_.CreateVectorSplat(g_.size(), g_.CreateSExtOrTrunc(shared, type_->getScalarType()));
}

Value* NarrowValues::operation(const ir::Inst& inst) {
  if (const std::optional<Idiom> found = idiomOf(f_, inst)) return idiom(*found);
  const auto binary = [&](llvm::Instruction::BinaryOps op) {
    Value* first = vectorOf(inst.args[0]);
    return g_.CreateBinOp(op, first, vectorOf(inst.args[1]));
  };
  switch (inst.op) {
    case Op::IAdd: return binary(llvm::Instruction::Add);
    case Op::ISub: return binary(llvm::Instruction::Sub);
    case Op::IMul: return binary(llvm::Instruction::Mul);
    case Op::And: return binary(llvm::Instruction::And);
    case Op::Or: return binary(llvm::Instruction::Or);
    case Op::Xor: return binary(llvm::Instruction::Xor);
    case Op::Shl: return binary(llvm::Instruction::Shl);
    case Op::SShr:
    case Op::UShr: return binary(lanes_.readsAsSigned(inst) ? llvm::Instruction::AShr : llvm::Instruction::LShr);
    case Op::Not: return g_.CreateNot(vectorOf(inst.args[0]));
    case Op::Mask: return vectorOf(inst.args[0]);
    case Op::Select: {
      const std::array operands{vectorOf(inst.args[0]), vectorOf(inst.args[1]), vectorOf(inst.args[2])};
      return g_.choose(operands[0], operands[1], operands[2]);
    }
    default: return onWholeOperands(inst);
  }
}

/// Signed numbers keep their order as unsigned ones too, in any width that holds them.
Value* NarrowValues::onWholeOperands(const ir::Inst& inst) {
  const lift::Range range = lanes_.rangeOfOperands(inst);
  Value *a = vectorOf(inst.args[0], range), *b = vectorOf(inst.args[1], range);
  const bool isSigned = lanes_.readsAsSigned(inst);
  switch (inst.op) {
    case Op::SMin: return g_.CreateBinaryIntrinsic(isSigned ? llvm::Intrinsic::smin : llvm::Intrinsic::umin, a, b);
    case Op::SMax: return g_.CreateBinaryIntrinsic(isSigned ? llvm::Intrinsic::smax : llvm::Intrinsic::umax, a, b);
    case Op::UMin: return g_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, a, b);
    case Op::UMax: return g_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, a, b);
    case Op::IEq: return g_.CreateICmpEQ(a, b);
    case Op::INe: return g_.CreateICmpNE(a, b);
    case Op::SLt: return isSigned ? g_.CreateICmpSLT(a, b) : g_.CreateICmpULT(a, b);
    case Op::SGe: return isSigned ? g_.CreateICmpSGE(a, b) : g_.CreateICmpUGE(a, b);
    case Op::ULt: return g_.CreateICmpULT(a, b);
    case Op::UGe: return g_.CreateICmpUGE(a, b);
    default: BRCC_UNREACHABLE("an operation that can be narrow");
  }
}

Value* NarrowValues::idiom(Idiom idiom) {
  Value* operand = vectorOf(idiom.operand);
  if (idiom.kind == Idiom::Division) return g_.CreateUDiv(operand, llvm::ConstantInt::get(type_, idiom.number));
  if (idiom.number >= lanes_.bits()) return operand;
  return g_.CreateAShr(g_.CreateShl(operand, lanes_.bits() - idiom.number), lanes_.bits() - idiom.number);
}

}  // namespace brcc::cpu
