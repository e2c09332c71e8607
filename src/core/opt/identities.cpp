// Algebraic identities. All are exact: none changes a rounding or the sign of a zero.
#include <algorithm>
#include <bit>
#include <cmath>

#include "core/opt/rules.h"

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
  Identities(Factory& factory, const Inst& inst)
      : make_(factory),
        f_(factory.function()),
        op_(inst.op),
        type_(inst.type),
        a_(inst.args[0]),
        b_(inst.args[1]),
        c_(inst.args[2]) {}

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
      case Op::ULt: return a_ == b_ ? make_.boolean(false) : noValue;
      case Op::SGe:
      case Op::UGe: return a_ == b_ ? make_.boolean(true) : noValue;
      case Op::Select: return select();
      case Op::FAdd:
      case Op::FSub: return addFloats();
      case Op::FMul:
      case Op::FDiv: return scaleFloat();
      case Op::FMulZero: return a_ == b_ ? make_.op(Op::FMul, a_, a_) : f_.bitsOf(b_) == 0 ? b_ : noValue;
      case Op::FMad: return multiplyAndAdd();
      case Op::FMadZero: return a_ == b_ ? make_.op(Op::FMad, a_, a_, c_) : noValue;
      case Op::FNeg: return f_.operandOf(a_, Op::FNeg);
      case Op::FAbs: return magnitude();
      case Op::Narrow: return f_.operandOf(a_, Op::Widen);
      case Op::AsFloat: return f_.operandOf(a_, Op::AsInt);
      case Op::AsInt: return f_.operandOf(a_, Op::AsFloat);
      case Op::LowWord: return lowWord();
      case Op::HighWord: return joinedWord(a_, 1);
      case Op::MakeDouble: return rejoined(Type::F64);
      case Op::MakeLong: return rejoined(Type::I64);
      default: return noValue;  // An operation needs no identities to be right.
    }
  }

private:
  std::optional<double> floatOf(Value value) const {
    const auto bits = f_.bitsOf(value);
    if (!bits) return std::nullopt;
    return type_ == Type::F64 ? std::bit_cast<double>(*bits) : std::bit_cast<float>(static_cast<std::uint32_t>(*bits));
  }

  /// (x op k1) op k2 is x op (k1 op k2).
  Value regroup() {
    const Value inner = f_.operandOf(a_, op_, 1);
    if (!f_.bitsOf(b_) || !f_.bitsOf(inner)) return noValue;
    const Value x = f_.operandOf(a_, op_);
    return make_.op(op_, x, make_.op(op_, inner, b_));
  }

  Value add() {
    if (f_.bitsOf(b_) == 0) return a_;
    if (f_.bitsOf(f_.operandOf(b_, Op::ISub)) == 0) return make_.op(Op::ISub, a_, f_.operandOf(b_, Op::ISub, 1));
    if (f_.bitsOf(f_.operandOf(a_, Op::ISub)) == 0) return make_.op(Op::ISub, b_, f_.operandOf(a_, Op::ISub, 1));
    if (f_.operandOf(a_, Op::ISub, 1) == b_) return f_.operandOf(a_, Op::ISub);
    return regroup();
  }

  Value subtract() {
    if (a_ == b_) return make_.i32(0);
    if (const auto k = f_.bitsOf(b_)) return make_.op(Op::IAdd, a_, make_.i32(0 - *k));
    if (f_.bitsOf(f_.operandOf(b_, Op::ISub)) == 0) return make_.op(Op::IAdd, a_, f_.operandOf(b_, Op::ISub, 1));
    if (f_.operandOf(a_, Op::IAdd, 0) == b_) return f_.operandOf(a_, Op::IAdd, 1);
    if (f_.operandOf(a_, Op::IAdd, 1) == b_) return f_.operandOf(a_, Op::IAdd, 0);
    return noValue;
  }

  Value multiply() {
    const auto k = f_.bitsOf(b_);
    if (!k) return noValue;
    if (*k == 0) return b_;
    if (*k == 1) return a_;
    if (*k == ~0U) return make_.op(Op::ISub, make_.i32(0), a_);
    return regroup();
  }

  Value divide() {
    const auto k = f_.bitsOf(b_);
    if (!k || *k == 0) return noValue;
    if (op_ == Op::UDiv) return divideByConstant(make_, a_, *k);
    if (std::has_single_bit(*k)) return make_.op(Op::And, a_, make_.i32(*k - 1));
    return make_.op(Op::ISub, a_, make_.op(Op::IMul, divideByConstant(make_, a_, *k), b_));
  }

  Value shift() {
    const auto count = f_.bitsOf(b_);
    if (f_.bitsOf(a_) == 0 || (count && *count % 32 == 0)) return a_;
    if (f_.bitsOf(f_.operandOf(b_, Op::And, 1)) == 31) return make_.op(op_, a_, f_.operandOf(b_, Op::And));
    const auto innerCount = f_.bitsOf(f_.operandOf(a_, op_, 1));
    if (!count || !innerCount || *count % 32 + *innerCount % 32 > 31) return noValue;
    return make_.op(op_, f_.operandOf(a_, op_), make_.i32(*count % 32 + *innerCount % 32));
  }

  Value bitwise() {
    const std::uint64_t ones = type_ == Type::Bool ? 1 : ~0U;
    if (a_ == b_) return op_ == Op::Xor ? f_.constant(type_, 0) : a_;
    if (f_.bitsOf(b_) == 0) return op_ == Op::And ? b_ : a_;
    if (f_.bitsOf(b_) == ones) return op_ == Op::And ? a_ : op_ == Op::Or ? b_ : make_.op(Op::Not, a_);

    const Value left = f_.operandOf(a_, Op::Mask);
    const Value right = f_.operandOf(b_, Op::Mask);
    if (left != noValue && right != noValue) return make_.op(Op::Mask, make_.op(op_, left, right));
    if (op_ == Op::And && left != noValue) return make_.op(Op::Select, left, b_, make_.i32(0));
    if (op_ == Op::And && right != noValue) return make_.op(Op::Select, right, a_, make_.i32(0));
    const Value ifSet = f_.operandOf(a_, Op::Select, 1);
    const auto choosesIt = [&](Value choice) {
      return f_.operandOf(choice, Op::Select, 1) == ifSet && f_.bitsOf(f_.operandOf(choice, Op::Select, 2)) == 0;
    };
    if (type_ == Type::I32 && choosesIt(a_) && choosesIt(b_))
      return make_.op(Op::Select, make_.op(op_, f_[a_].args[0], f_[b_].args[0]), ifSet, make_.i32(0));
    return regroup();
  }

  Value complement() {
    const Inst inner = f_[a_];
    if (inner.op == Op::Not) return inner.args[0];
    if (inner.op == Op::Mask) return make_.op(Op::Mask, make_.op(Op::Not, inner.args[0]));
    if (const auto negation = negationOf(inner.op)) return make_.op(*negation, inner.args[0], inner.args[1]);
    return noValue;
  }

  /// Sees through a condition that was turned into a number.
  Value equality() {
    if (a_ == b_) return make_.boolean(op_ == Op::IEq);
    const Inst inner = f_[a_];
    const bool isChoice = inner.op == Op::Select && f_.bitsOf(inner.args[1]) && f_.bitsOf(inner.args[2]);
    const Inst other = f_[b_];
    const bool areAlike = inner.op == other.op && inner.args[1] == other.args[1] && inner.args[2] == other.args[2];
    if (areAlike && (inner.op == Op::Mask || (isChoice && inner.args[1] != inner.args[2]))) {
      const Value differ = make_.op(Op::Xor, inner.args[0], other.args[0]);
      return op_ == Op::INe ? differ : make_.op(Op::Not, differ);
    }
    if (!f_.bitsOf(b_)) return noValue;
    if (!isChoice && inner.op != Op::Mask) return noValue;
    const Value ifTrue = make_.op(op_, isChoice ? inner.args[1] : make_.i32(~0U), b_);
    const Value ifFalse = make_.op(op_, isChoice ? inner.args[2] : make_.i32(0), b_);
    return make_.op(Op::Select, inner.args[0], ifTrue, ifFalse);
  }

  Value select() {
    if (const auto condition = f_.bitsOf(a_)) return *condition != 0 ? b_ : c_;
    if (b_ == c_) return b_;
    if (const Value positive = f_.operandOf(a_, Op::Not)) return make_.op(Op::Select, positive, c_, b_);
    if (f_.operandOf(b_, Op::Select) == a_) return make_.op(Op::Select, a_, f_.operandOf(b_, Op::Select, 1), c_);
    if (f_.operandOf(c_, Op::Select) == a_) return make_.op(Op::Select, a_, b_, f_.operandOf(c_, Op::Select, 2));
    if (type_ != Type::Bool) return noValue;
    if (f_.bitsOf(b_) == 1) return make_.op(Op::Or, a_, c_);
    if (f_.bitsOf(c_) == 0) return make_.op(Op::And, a_, b_);
    if (f_.bitsOf(b_) == 0 && f_.bitsOf(c_) == 1) return make_.op(Op::Not, a_);
    return noValue;
  }

  Value addFloats() {
    const auto k = floatOf(b_);
    if (k == 0.0 && std::signbit(*k) == (op_ == Op::FAdd)) return a_;
    const Value positive = f_.operandOf(b_, Op::FNeg);
    return positive != noValue ? make_.op(op_ == Op::FAdd ? Op::FSub : Op::FAdd, a_, positive) : noValue;
  }

  Value scaleFloat() {
    const auto k = floatOf(b_);
    if (k == 1.0) return a_;
    if (k == -1.0) return make_.op(Op::FNeg, a_);
    // Only a power of two has an exact reciprocal.
    int exponent = 0;
    const bool isPowerOfTwo = k && std::abs(std::frexp(*k, &exponent)) == 0.5;
    // Well short of the subnormal floats, which a GPU flushes to zero.
    constexpr int largestExponent = 120;
    if (op_ != Op::FDiv || !isPowerOfTwo || std::abs(exponent) > largestExponent) return noValue;
    const Value one = type_ == Type::F64 ? make_.f64(1) : make_.f32(1);
    return make_.op(Op::FMul, a_, make_.op(Op::FDiv, one, b_));
  }

  /// A table of directions that is written out leaves many factors of 1 and -1.
  Value multiplyAndAdd() {
    for (const auto& [factor, other] : {std::pair(a_, b_), std::pair(b_, a_)})
      if (const auto k = floatOf(factor); k == 1.0 || k == -1.0)
        return make_.op(k == 1.0 ? Op::FAdd : Op::FSub, c_, other);
    return noValue;
  }

  Value magnitude() {
    if (f_[a_].op == Op::FAbs) return a_;
    const Value positive = f_.operandOf(a_, Op::FNeg);
    return positive != noValue ? make_.op(Op::FAbs, positive) : noValue;
  }

  Value rejoined(Type type) {
    const Value whole = f_.operandOf(a_, Op::LowWord);
    return whole == f_.operandOf(b_, Op::HighWord) && f_[whole].type == type ? whole : noValue;
  }

  Value joinedWord(Value whole, unsigned word) const {
    return f_.operandOf(whole, f_[whole].type == Type::F64 ? Op::MakeDouble : Op::MakeLong, word);
  }

  /// An index that was computed in 64 bits from words needs only their arithmetic, whose stride the engines know.
  Value lowWord() {
    const Inst whole = f_[a_];
    if (whole.op < Op::LongAdd || whole.op > Op::LongMul) return joinedWord(a_, 0);
    const auto isWidened = [&](Value operand) {
      const Value low = f_.operandOf(operand, Op::MakeLong), high = f_.operandOf(operand, Op::MakeLong, 1);
      return f_.isConstant(operand) || (low != noValue && (f_.isConstant(high) || f_.operandOf(high, Op::SShr) == low));
    };
    if (!std::ranges::all_of(whole.operands(), isWidened)) return noValue;
    const Op op = whole.op == Op::LongAdd ? Op::IAdd : whole.op == Op::LongSub ? Op::ISub : Op::IMul;
    const Value first = make_.op(Op::LowWord, whole.args[0]);
    return make_.op(op, first, make_.op(Op::LowWord, whole.args[1]));
  }

  Factory& make_;
  Function& f_;
  Op op_;
  Type type_;
  Value a_, b_, c_;
};

}  // namespace

ir::Value applyIdentities(ir::Factory& factory, const ir::Inst& inst) { return Identities(factory, inst).apply(); }

}  // namespace brcc::opt
