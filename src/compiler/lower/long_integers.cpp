#include "compiler/lower/long_integers.h"

#include <bit>

#include "compiler/lower/arithmetic.h"
#include "core/support/assert.h"

namespace brcc::lower {
namespace {

using ir::Op;
using ir::Value;
using sema::Operator;
using sema::Scalar;

/// One integer.
struct Words {
  Value low, high;
};

class Longs {
public:
  explicit Longs(VectorBuilder& builder) : b_(builder) {}

  Words constant(std::uint64_t bits) { return {b_.i32(bits), b_.i32(bits >> 32)}; }
  Words split(Value whole) {
    if (const auto bits = b_.function().bitsOf(whole)) return constant(*bits);
    return {b_.op(Op::LowWord, whole), b_.op(Op::HighWord, whole)};
  }
  Value join(Words x) { return b_.op(Op::MakeLong, x.low, x.high); }

  Value apply(Operator op, bool isSigned, Words x, Words y) {
    switch (op) {
      case Operator::Add: return join(add(x, y));
      case Operator::Subtract: return join(subtract(x, y));
      case Operator::Multiply: return join(multiply(x, y));
      case Operator::Divide:
      case Operator::Remainder: return join(isSigned ? divideSigned(op, x, y) : divide(op, x, y));
      case Operator::BitAnd: return join(bitwise(Op::And, Op::LongAnd, x, y));
      case Operator::BitOr: return join(bitwise(Op::Or, Op::LongOr, x, y));
      case Operator::BitXor: return join(bitwise(Op::Xor, Op::LongXor, x, y));
      case Operator::ShiftLeft: return join(shiftLeft(x, y.low));
      case Operator::ShiftRight: return join(shiftRight(isSigned ? Op::SShr : Op::UShr, x, y.low));
      case Operator::Less: return isLess(isSigned, x, y);
      case Operator::Greater: return isLess(isSigned, y, x);
      case Operator::LessEqual: return b_.op(Op::Not, isLess(isSigned, y, x));
      case Operator::GreaterEqual: return b_.op(Op::Not, isLess(isSigned, x, y));
      case Operator::Equal: return isEqual(x, y);
      case Operator::NotEqual: return b_.op(Op::Not, isEqual(x, y));
      case Operator::Negate: return join(subtract(constant(0), x));
      case Operator::Complement: return join({b_.op(Op::Not, x.low), b_.op(Op::Not, x.high)});
      case Operator::And:
      case Operator::Or:
      case Operator::Not:
      case Operator::Comma: break;
    }
    BRCC_UNREACHABLE("an operator on numbers");
  }

  Words highProduct(bool isSigned, Words x, Words y) {
    const auto product = [&](Value a, Value c) { return multiply(widened(a), widened(c)); };
    const Words first = add(product(x.high, y.low), widened(b_.op(Op::UMulHigh, x.low, y.low)));
    const Words second = add(product(x.low, y.high), widened(first.low));
    const Words upper = add(product(x.high, y.high), widened(first.high));
    const Words high = add(upper, widened(second.high));
    if (!isSigned) return high;
    // A negative factor was taken as 2^64 more than it is.
    const Words corrected = subtract(high, choose(isNegative(x), y, constant(0)));
    return subtract(corrected, choose(isNegative(y), x, constant(0)));
  }

  Value convert(Value value, Scalar from, Scalar to) {
    if (isReal(from)) return join(saturate(value, from, isSigned(to)));
    if (!isLong(from)) {
      const Value word = cast(value, from, sema::promoted(from));
      return join({word, isSigned(from) ? b_.op(Op::SShr, word, b_.i32(31)) : b_.i32(0)});
    }
    if (isLong(to)) return value;
    const Words x = split(value);
    if (to == Scalar::Bool) return b_.op(Op::Not, isEqual(x, constant(0)));
    if (!isReal(to)) return cast(x.low, Scalar::UInt, to);
    if (to == Scalar::Double) return sumOfWords(x, isSigned(from), to);
    if (!isSigned(from)) return nearestFloat(x);
    const Value magnitude = nearestFloat(negateIf(isNegative(x), x));
    return b_.op(Op::Select, isNegative(x), b_.op(Op::FNeg, magnitude), magnitude);
  }

private:
  struct Division {
    Words quotient, remainder;
  };

  Value real(double number, Scalar type) {
    return type == Scalar::Double ? b_.f64(number) : b_.f32(static_cast<float>(number));
  }
  Value cast(Value value, Scalar from, Scalar to) { return lower::convert(b_, {value}, from, to)[0]; }
  Words widened(Value word) { return {word, b_.i32(0)}; }
  Words onWords(Op op, Words x, Words y) { return {b_.op(op, x.low, y.low), b_.op(op, x.high, y.high)}; }
  Words onWholes(Op op, Words x, Words y) {
    const Value first = join(x);
    return split(b_.op(op, first, join(y)));
  }
  Words bitwise(Op forWords, Op forWholes, Words x, Words y) {
    return b_.hasWideOperations ? onWholes(forWholes, x, y) : onWords(forWords, x, y);
  }
  Words choose(Value condition, Words x, Words y) {
    return {b_.op(Op::Select, condition, x.low, y.low), b_.op(Op::Select, condition, x.high, y.high)};
  }

  Value isNegative(Words x) { return b_.op(Op::SLt, x.high, b_.i32(0)); }
  Value isEqual(Words x, Words y) {
    const Words areEqual = onWords(Op::IEq, x, y);
    return b_.op(Op::And, areEqual.low, areEqual.high);
  }
  Value isLess(bool isSigned, Words x, Words y) {
    const Words areLess{b_.op(Op::ULt, x.low, y.low), b_.op(isSigned ? Op::SLt : Op::ULt, x.high, y.high)};
    return b_.op(Op::Select, b_.op(Op::IEq, x.high, y.high), areLess.low, areLess.high);
  }

  // A mask is -1 or 0.
  Words add(Words x, Words y) {
    if (b_.hasWideOperations) return onWholes(Op::LongAdd, x, y);
    const Words sums = onWords(Op::IAdd, x, y);
    return {sums.low, b_.op(Op::ISub, sums.high, b_.op(Op::Mask, b_.op(Op::ULt, sums.low, x.low)))};
  }
  Words subtract(Words x, Words y) {
    if (b_.hasWideOperations) return onWholes(Op::LongSub, x, y);
    const Words differences = onWords(Op::ISub, x, y);
    return {differences.low, b_.op(Op::IAdd, differences.high, b_.op(Op::Mask, b_.op(Op::ULt, x.low, y.low)))};
  }
  Words negateIf(Value condition, Words x) { return choose(condition, subtract(constant(0), x), x); }

  Words multiply(Words x, Words y) {
    if (b_.hasWideOperations) return onWholes(Op::LongMul, x, y);
    const Words crossed = onWords(Op::IMul, x, {y.high, y.low});
    const Words lows{b_.op(Op::IMul, x.low, y.low), b_.op(Op::UMulHigh, x.low, y.low)};
    return {lows.low, b_.op(Op::IAdd, lows.high, b_.op(Op::IAdd, crossed.low, crossed.high))};
  }

  /// The bits that leave a word when it is shifted the other way by the low five bits of `count`.
  Value spilled(Op back, Value word, Value count) {
    if (const auto known = b_.function().bitsOf(count))
      return *known % 32 == 0 ? b_.i32(0) : b_.op(back, word, b_.i32(32 - *known % 32));
    const Value byOne = b_.op(back, word, b_.i32(1));
    return b_.op(back, byOne, b_.op(Op::Not, count));
  }
  Value passesWord(Value count) { return b_.op(Op::INe, b_.op(Op::And, count, b_.i32(32)), b_.i32(0)); }

  Words shiftLeft(Words x, Value count) {
    if (b_.hasWideOperations) return split(b_.op(Op::LongShl, join(x), count));
    const Words moved = onWords(Op::Shl, x, {count, count});
    const Words near{moved.low, b_.op(Op::Or, moved.high, spilled(Op::UShr, x.low, count))};
    return choose(passesWord(count), {b_.i32(0), moved.low}, near);
  }
  Words shiftRight(Op op, Words x, Value count) {
    if (b_.hasWideOperations) return split(b_.op(op == Op::SShr ? Op::LongSShr : Op::LongUShr, join(x), count));
    const Words moved{b_.op(Op::UShr, x.low, count), b_.op(op, x.high, count)};
    const Words near{b_.op(Op::Or, moved.low, spilled(Op::Shl, x.high, count)), moved.high};
    const Words far{moved.high, op == Op::SShr ? b_.op(op, x.high, b_.i32(31)) : b_.i32(0)};
    return choose(passesWord(count), far, near);
  }

  /// As a double each word is exact, so only the sum rounds. As a float it is an estimate.
  Value sumOfWords(Words x, bool isSigned, Scalar type) {
    const Value high = b_.op(Op::FMul, cast(x.high, isSigned ? Scalar::Int : Scalar::UInt, type), real(0x1p32, type));
    return b_.op(Op::FAdd, high, cast(x.low, Scalar::UInt, type));
  }

  /// Converts the top 31 or 32 bits, with those below them folded into the last, so that only one step rounds. R7xx
  /// cannot count leading zeros, so the exponent of the high word as a float stands in for that.
  Value nearestFloat(Words x) {
    constexpr std::uint32_t bias = 127, fractionBits = 23;
    const Value exponent = b_.op(Op::UShr, b_.op(Op::AsInt, b_.op(Op::UToF, x.high)), b_.i32(fractionBits));
    const Value count = b_.op(Op::SMax, b_.op(Op::ISub, b_.i32(bias + 31), exponent), b_.i32(0));
    const Value top = b_.op(Op::Or, b_.op(Op::Shl, x.high, count), spilled(Op::UShr, x.low, count));
    const Value sticky = b_.op(Op::UMin, b_.op(Op::Shl, x.low, count), b_.i32(1));
    const Value scale = b_.op(Op::Shl, b_.op(Op::ISub, b_.i32(bias + 32), count), b_.i32(fractionBits));
    const Value large = b_.op(Op::FMul, b_.op(Op::UToF, b_.op(Op::Or, top, sticky)), b_.op(Op::AsFloat, scale));
    return b_.op(Op::Select, b_.op(Op::IEq, x.high, b_.i32(0)), b_.op(Op::UToF, x.low), large);
  }

  /// For a real from 0 up to 2^64. Each step is exact.
  Words truncate(Value number, Scalar type) {
    const Value high = cast(b_.op(Op::FMul, number, real(0x1p-32, type)), type, Scalar::UInt);
    const Value taken = b_.op(Op::FMul, cast(high, Scalar::UInt, type), real(0x1p32, type));
    return {cast(b_.op(Op::FSub, number, taken), type, Scalar::UInt), high};
  }

  Words saturate(Value number, Scalar type, bool isSigned) {
    const Value magnitude = isSigned ? b_.op(Op::FAbs, number) : number;
    const Words whole = truncate(magnitude, type);
    const Words natural = choose(b_.op(Op::FGe, magnitude, real(1, type)), whole, constant(0));
    if (!isSigned) return choose(b_.op(Op::FGe, number, real(0x1p64, type)), constant(UINT64_MAX), natural);
    const Value isBelowZero = b_.op(Op::FLt, number, real(0, type));
    const Words inRange = negateIf(isBelowZero, natural);
    const Words extreme = choose(isBelowZero, constant(INT64_MIN), constant(INT64_MAX));
    return choose(b_.op(Op::FGe, magnitude, real(0x1p63, type)), extreme, inRange);
  }

  /// Moves `part` times the divisor from the remainder to the quotient.
  Division advance(const Division& division, Words part, Words divisor) {
    return {add(division.quotient, part), subtract(division.remainder, multiply(part, divisor))};
  }

  /// For a quotient that lacks at most 1.
  Division finish(const Division& division, Words divisor) {
    const Value isDone = isLess(false, division.remainder, divisor);
    return {choose(isDone, division.quotient, add(division.quotient, constant(1))),
            choose(isDone, division.remainder, subtract(division.remainder, divisor))};
  }

  Division divideByConstant(Words x, std::uint64_t divisor) {
    const Words estimate = highProduct(false, x, constant(UINT64_MAX / divisor));
    return finish(advance({constant(0), x}, estimate, constant(divisor)), constant(divisor));
  }

  /// Many GPUs have no doubles, so this estimates in floats. Even where conversions truncate and division is inexact,
  /// an estimate is never too high, and too low by less than 2^-19 of what remains of the quotient. So what remains has
  /// 45 bits after one step, then 26, then 7, and after the fourth is at most 1.
  Division divideByEstimates(Words x, Words y) {
    const Value reciprocal = b_.op(Op::FDiv, b_.f32(1 - 0x1p-20F), sumOfWords(y, false, Scalar::Float));
    Division division{constant(0), x};
    for (unsigned step = 0; step < 4; ++step) {
      const Value estimate = b_.op(Op::FMul, sumOfWords(division.remainder, false, Scalar::Float), reciprocal);
      const Words part = step < 2 ? truncate(estimate, Scalar::Float) : widened(b_.op(Op::FToU, estimate));
      division = advance(division, part, y);
    }
    return finish(division, y);
  }

  std::optional<std::uint64_t> bitsOf(Words x) const {
    const auto low = b_.function().bitsOf(x.low), high = b_.function().bitsOf(x.high);
    return low && high ? std::optional(*high << 32 | *low) : std::nullopt;
  }

  Words divide(Operator op, Words x, Words y) {
    if (const auto known = bitsOf(y); known && std::has_single_bit(*known)) {
      return op == Operator::Divide ? shiftRight(Op::UShr, x, b_.i32(std::countr_zero(*known)))
                                    : onWords(Op::And, x, constant(*known - 1));
    }
    const std::uint64_t known = bitsOf(y).value_or(0);
    const Division division = known != 0 ? divideByConstant(x, known) : divideByEstimates(x, y);
    return choose(isEqual(y, constant(0)), constant(UINT64_MAX),
                  op == Operator::Divide ? division.quotient : division.remainder);
  }

  Words divideSigned(Operator op, Words x, Words y) {
    const Words dividend = negateIf(isNegative(x), x);
    const bool isNatural = bitsOf(y).value_or(UINT64_MAX) <= INT64_MAX;
    const Words result = divide(op, dividend, isNatural ? y : negateIf(isNegative(y), y));
    return negateIf(isNegative(op == Operator::Divide ? onWords(Op::Xor, x, y) : x), result);
  }

  VectorBuilder& b_;
};

/// Calls `compute(longs, x, y)` for each lane. An operand of one value serves every lane.
Values eachLane(VectorBuilder& b, const Values& x, const Values& y, auto compute) {
  Longs longs(b);
  Values results;
  for (std::size_t lane = 0; lane < std::max(x.size(), y.size()); ++lane) {
    const Words first = longs.split(x[lane % x.size()]);
    results.push_back(compute(longs, first, y.empty() ? first : longs.split(y[lane % y.size()])));
  }
  return results;
}

}  // namespace

Values applyToLongs(VectorBuilder& b, Operator op, bool isSigned, const Values& x, const Values& y) {
  return eachLane(b, x, y,
                  [&](Longs& longs, Words first, Words second) { return longs.apply(op, isSigned, first, second); });
}

Values highProductOfLongs(VectorBuilder& b, bool isSigned, const Values& x, const Values& y) {
  return eachLane(b, x, y, [&](Longs& longs, Words first, Words second) {
    return longs.join(longs.highProduct(isSigned, first, second));
  });
}

Values convertLongs(VectorBuilder& b, const Values& values, Scalar from, Scalar to) {
  Values results;
  for (const Value value : values) results.push_back(Longs(b).convert(value, from, to));
  return results;
}

}  // namespace brcc::lower
