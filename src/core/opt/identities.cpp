// Algebraic identities. All are exact: none changes a rounding or the sign of a zero.
#include <bit>
#include <cmath>

#include "core/opt/rewriter.h"

namespace brcc::opt {
namespace {

using namespace ir;

std::optional<Op> negationOf(Op comparison) {
  switch (comparison) {
    case Op::IEq: return Op::INe;
    case Op::INe: return Op::IEq;
    case Op::SLt: return Op::SGe;
    case Op::SGe: return Op::SLt;
    case Op::ULt: return Op::UGe;
    case Op::UGe: return Op::ULt;
    case Op::FEq: return Op::FNe;
    case Op::FNe: return Op::FEq;
    default: return std::nullopt;
  }
}

class Identities {
public:
  Identities(Rewriter& rewriter, const Inst& inst)
      : r_(rewriter), op_(inst.op), type_(inst.type), a_(inst.args[0]), b_(inst.args[1]), c_(inst.args[2]) {}

  Value apply() {
    switch (op_) {
      case Op::IAdd: return add();
      case Op::ISub: return subtract();
      case Op::IMul: return multiply();
      case Op::UDiv:
      case Op::URem: return divide();
      case Op::SMin:
      case Op::SMax:
      case Op::UMin:
      case Op::UMax: return a_ == b_ ? a_ : regroup();
      case Op::Shl:
      case Op::SShr:
      case Op::UShr: return shift();
      case Op::And:
      case Op::Or:
      case Op::Xor: return bitwise();
      case Op::Not: return complement();
      case Op::IEq:
      case Op::INe: return equality();
      case Op::SLt:
      case Op::ULt: return a_ == b_ ? boolean(false) : noValue;
      case Op::SGe:
      case Op::UGe: return a_ == b_ ? boolean(true) : noValue;
      case Op::Select: return select();
      case Op::FAdd:
      case Op::FSub: return addFloats();
      case Op::FMul:
      case Op::FDiv: return scaleFloat();
      case Op::FNeg: return r_.operandOf(a_, Op::FNeg);
      case Op::FAbs: return magnitude();
      case Op::Narrow: return r_.operandOf(a_, Op::Widen);
      case Op::AsFloat: return r_.operandOf(a_, Op::AsInt);
      case Op::AsInt: return r_.operandOf(a_, Op::AsFloat);
      case Op::LowWord: return r_.operandOf(a_, Op::MakeDouble, 0);
      case Op::HighWord: return r_.operandOf(a_, Op::MakeDouble, 1);
      case Op::MakeDouble: return rejoinedDouble();
      default: return noValue;
    }
  }

private:
  Value boolean(bool value) { return r_.function.constant(Type::Bool, value); }

  std::optional<double> floatOf(Value value) const {
    const auto bits = r_.bits(value);
    if (!bits) return std::nullopt;
    return type_ == Type::F64 ? std::bit_cast<double>(*bits) : std::bit_cast<float>(static_cast<std::uint32_t>(*bits));
  }

  /// (x op k1) op k2 is x op (k1 op k2).
  Value regroup() {
    const Value inner = r_.operandOf(a_, op_, 1);
    if (!r_.bits(b_) || !r_.bits(inner)) return noValue;
    const Value x = r_.operandOf(a_, op_);
    return r_.make(op_, x, r_.make(op_, inner, b_));
  }

  Value add() {
    if (r_.bits(b_) == 0) return a_;
    if (r_.bits(r_.operandOf(b_, Op::ISub)) == 0) return r_.make(Op::ISub, a_, r_.operandOf(b_, Op::ISub, 1));
    if (r_.bits(r_.operandOf(a_, Op::ISub)) == 0) return r_.make(Op::ISub, b_, r_.operandOf(a_, Op::ISub, 1));
    if (r_.operandOf(a_, Op::ISub, 1) == b_) return r_.operandOf(a_, Op::ISub);
    return regroup();
  }

  Value subtract() {
    if (a_ == b_) return r_.i32(0);
    if (const auto k = r_.bits(b_)) return r_.make(Op::IAdd, a_, r_.i32(0 - *k));
    if (r_.bits(r_.operandOf(b_, Op::ISub)) == 0) return r_.make(Op::IAdd, a_, r_.operandOf(b_, Op::ISub, 1));
    if (r_.operandOf(a_, Op::IAdd, 0) == b_) return r_.operandOf(a_, Op::IAdd, 1);
    if (r_.operandOf(a_, Op::IAdd, 1) == b_) return r_.operandOf(a_, Op::IAdd, 0);
    return noValue;
  }

  Value multiply() {
    const auto k = r_.bits(b_);
    if (!k) return noValue;
    if (*k == 0) return b_;
    if (*k == 1) return a_;
    if (*k == ~0U) return r_.make(Op::ISub, r_.i32(0), a_);
    return regroup();
  }

  Value divide() {
    const auto k = r_.bits(b_);
    if (!k || *k == 0) return noValue;
    if (op_ == Op::UDiv) return divideByConstant(r_, a_, *k);
    if (std::has_single_bit(*k)) return r_.make(Op::And, a_, r_.i32(*k - 1));
    return r_.make(Op::ISub, a_, r_.make(Op::IMul, divideByConstant(r_, a_, *k), b_));
  }

  Value shift() {
    const auto count = r_.bits(b_);
    if (r_.bits(a_) == 0 || (count && *count % 32 == 0)) return a_;
    if (r_.bits(r_.operandOf(b_, Op::And, 1)) == 31) return r_.make(op_, a_, r_.operandOf(b_, Op::And));
    const auto innerCount = r_.bits(r_.operandOf(a_, op_, 1));
    if (!count || !innerCount || *count % 32 + *innerCount % 32 > 31) return noValue;
    return r_.make(op_, r_.operandOf(a_, op_), r_.i32(*count % 32 + *innerCount % 32));
  }

  Value bitwise() {
    const std::uint64_t ones = type_ == Type::Bool ? 1 : ~0U;
    if (a_ == b_) return op_ == Op::Xor ? r_.function.constant(type_, 0) : a_;
    if (r_.bits(b_) == 0) return op_ == Op::And ? b_ : a_;
    if (r_.bits(b_) == ones) return op_ == Op::And ? a_ : op_ == Op::Or ? b_ : r_.make(Op::Not, a_);

    const Value left = r_.operandOf(a_, Op::Mask);
    const Value right = r_.operandOf(b_, Op::Mask);
    if (left != noValue && right != noValue) return r_.make(Op::Mask, r_.make(op_, left, right));
    if (op_ == Op::And && left != noValue) return r_.make(Op::Select, left, b_, r_.i32(0));
    if (op_ == Op::And && right != noValue) return r_.make(Op::Select, right, a_, r_.i32(0));
    return regroup();
  }

  Value complement() {
    const Inst inner = r_.function[a_];
    if (inner.op == Op::Not) return inner.args[0];
    if (inner.op == Op::Mask) return r_.make(Op::Mask, r_.make(Op::Not, inner.args[0]));
    if (const auto negation = negationOf(inner.op)) return r_.make(*negation, inner.args[0], inner.args[1]);
    return noValue;
  }

  /// Sees through a condition that was turned into a number.
  Value equality() {
    if (a_ == b_) return boolean(op_ == Op::IEq);
    const Inst inner = r_.function[a_];
    if (!r_.bits(b_)) return noValue;
    const bool isChoice = inner.op == Op::Select && r_.bits(inner.args[1]) && r_.bits(inner.args[2]);
    if (!isChoice && inner.op != Op::Mask) return noValue;
    const Value ifTrue = r_.make(op_, isChoice ? inner.args[1] : r_.i32(~0U), b_);
    const Value ifFalse = r_.make(op_, isChoice ? inner.args[2] : r_.i32(0), b_);
    return r_.make(Op::Select, inner.args[0], ifTrue, ifFalse);
  }

  Value select() {
    if (const auto condition = r_.bits(a_)) return *condition != 0 ? b_ : c_;
    if (b_ == c_) return b_;
    if (const Value positive = r_.operandOf(a_, Op::Not)) return r_.make(Op::Select, positive, c_, b_);
    if (r_.operandOf(b_, Op::Select) == a_) return r_.make(Op::Select, a_, r_.operandOf(b_, Op::Select, 1), c_);
    if (r_.operandOf(c_, Op::Select) == a_) return r_.make(Op::Select, a_, b_, r_.operandOf(c_, Op::Select, 2));
    if (type_ != Type::Bool) return noValue;
    if (r_.bits(b_) == 1) return r_.make(Op::Or, a_, c_);
    if (r_.bits(c_) == 0) return r_.make(Op::And, a_, b_);
    if (r_.bits(b_) == 0 && r_.bits(c_) == 1) return r_.make(Op::Not, a_);
    return noValue;
  }

  Value addFloats() {
    const auto k = floatOf(b_);
    if (k == 0.0 && std::signbit(*k) == (op_ == Op::FAdd)) return a_;
    const Value positive = r_.operandOf(b_, Op::FNeg);
    return positive != noValue ? r_.make(op_ == Op::FAdd ? Op::FSub : Op::FAdd, a_, positive) : noValue;
  }

  Value scaleFloat() {
    const auto k = floatOf(b_);
    if (k == 1.0) return a_;
    if (k == -1.0) return r_.make(Op::FNeg, a_);
    // Only a power of two has an exact reciprocal.
    int exponent = 0;
    if (op_ != Op::FDiv || !k || std::abs(std::frexp(*k, &exponent)) != 0.5 || std::abs(exponent) > 120) return noValue;
    const Value one = type_ == Type::F64 ? r_.function.constant(type_, std::bit_cast<std::uint64_t>(1.0))
                                         : r_.function.constant(type_, std::bit_cast<std::uint32_t>(1.0F));
    return r_.make(Op::FMul, a_, r_.make(Op::FDiv, one, b_));
  }

  Value magnitude() {
    if (r_.function[a_].op == Op::FAbs) return a_;
    const Value positive = r_.operandOf(a_, Op::FNeg);
    return positive != noValue ? r_.make(Op::FAbs, positive) : noValue;
  }

  Value rejoinedDouble() {
    const Value whole = r_.operandOf(a_, Op::LowWord);
    return whole == r_.operandOf(b_, Op::HighWord) ? whole : noValue;
  }

  Rewriter& r_;
  Op op_;
  Type type_;
  Value a_, b_, c_;
};

}  // namespace

ir::Value applyIdentities(Rewriter& rewriter, const ir::Inst& inst) { return Identities(rewriter, inst).apply(); }

}  // namespace brcc::opt
