#include "compiler/lower/arithmetic.h"

#include "compiler/lower/long_integers.h"
#include "compiler/lower/lower.h"
#include "core/support/assert.h"

namespace brcc::lower {

using ir::Op;
using sema::Operator;
using sema::Scalar;

namespace {

/// The low word of a double in [2^52, 2^53) is an integer, which is how R7xx converts without going through float.
constexpr double integerBias = 0x1p52;
constexpr std::uint32_t integerBiasHigh = 0x43300000;
constexpr std::uint32_t signBit = 0x80000000;

Values integerToDouble(VectorBuilder& b, const Values& values, bool isUnsigned) {
  const Values low = isUnsigned ? values : b.map(Op::Xor, values, {b.i32(signBit)});
  return b.map(Op::FSub, b.map(Op::MakeDouble, low, {b.i32(integerBiasHigh)}),
               {b.f64(integerBias + (isUnsigned ? 0 : 0x1p31))});
}

Values negateIf(VectorBuilder& b, const Values& conditions, const Values& values) {
  return b.map(Op::Select, conditions, b.map(Op::ISub, {b.i32(0)}, values), values);
}

/// For a magnitude below 2^32.
Values truncateMagnitude(VectorBuilder& b, const Values& magnitude) {
  const Values biased = b.map(Op::FAdd, magnitude, {b.f64(integerBias)});
  const Values roundedUp = b.map(Op::FLt, magnitude, b.map(Op::FSub, biased, {b.f64(integerBias)}));
  const Values nearest = b.map(Op::LowWord, biased);
  return b.map(Op::IAdd, nearest, b.map(Op::Mask, roundedUp));
}

/// Saturates, and gives 0 for a NaN, as the conversions of a float do.
Values doubleToInteger(VectorBuilder& b, const Values& values, bool isUnsigned) {
  const Values isPositive = b.map(Op::FLt, {b.f64(0)}, values);
  const Values lowest{b.f64(isUnsigned ? 0 : -0x1p31)}, highest{b.f64(isUnsigned ? 0x1p32 - 1 : 0x1p31 - 1)};
  const Values isNumber = isUnsigned ? isPositive : b.map(Op::FEq, values, values);
  const Values raised = isUnsigned ? values : b.map(Op::Select, b.map(Op::FLt, lowest, values), values, lowest);
  const Values limited = b.map(Op::Select, b.map(Op::FLt, raised, highest), raised, highest);
  const Values whole = b.map(Op::Select, isNumber, truncateMagnitude(b, b.map(Op::FAbs, limited)), {b.i32(0)});
  return isUnsigned ? whole : b.map(Op::Select, isPositive, whole, b.map(Op::ISub, {b.i32(0)}, whole));
}

Values wrap(VectorBuilder& b, const Values& values, Scalar to) {
  const unsigned spare = 32 - bitsOf(to);
  if (spare == 0) return values;
  if (!isSigned(to)) return b.map(Op::And, values, {b.i32(~0U >> spare)});
  return b.map(Op::SShr, b.map(Op::Shl, values, {b.i32(spare)}), {b.i32(spare)});
}

/// IL divides only unsigned numbers.
Values divideSigned(VectorBuilder& b, Op op, const Values& dividend, const Values& divisor) {
  const auto magnitude = [&](const Values& v) { return b.map(Op::SMax, v, b.map(Op::ISub, {b.i32(0)}, v)); };
  const Values top = magnitude(dividend);
  const Values result = b.map(op, top, magnitude(divisor));
  const bool isPositive = std::ranges::all_of(
      divisor, [&](ir::Value v) { return b.function().isConstant(v) && b.function()[v].imm < signBit; });
  const Values sign = op == Op::URem || isPositive ? dividend : b.map(Op::Xor, dividend, divisor);
  return negateIf(b, b.map(Op::SLt, sign, {b.i32(0)}), result);
}

}  // namespace

ir::Type typeOf(Scalar scalar) {
  if (bitsOf(scalar) == 64) return isLong(scalar) ? ir::Type::I64 : ir::Type::F64;
  return scalar == Scalar::Float ? ir::Type::F32 : scalar == Scalar::Bool ? ir::Type::Bool : ir::Type::I32;
}

ir::Value constantOf(VectorBuilder& b, Scalar scalar, sema::Number value) {
  if (isReal(scalar))
    return scalar == Scalar::Float ? b.f32(static_cast<float>(value)) : b.f64(static_cast<double>(value));
  const std::uint64_t bits = sema::bitsOfInteger(value);
  return b.function().constant(typeOf(scalar), isLong(scalar) ? bits : static_cast<std::uint32_t>(bits));
}

Values convert(VectorBuilder& b, const Values& values, Scalar from, Scalar to) {
  if (from == to) return values;
  if (isLong(from) || isLong(to)) return convertLongs(b, values, from, to);
  if (to == Scalar::Bool) return b.map(isReal(from) ? Op::FNe : Op::INe, values, {constantOf(b, from, 0)});
  if (from == Scalar::Bool) {
    const ir::Value zero = constantOf(b, to, 0);
    return b.map(Op::Select, values, {constantOf(b, to, 1)}, {zero});
  }
  if (isReal(to)) {
    if (isReal(from)) return b.map(to == Scalar::Double ? Op::Widen : Op::Narrow, values);
    if (to == Scalar::Double) return integerToDouble(b, values, from == Scalar::UInt);
    return b.map(from == Scalar::UInt ? Op::UToF : Op::SToF, values);
  }
  if (from == Scalar::Double) return wrap(b, doubleToInteger(b, values, to == Scalar::UInt), to);
  if (from == Scalar::Float) return wrap(b, b.map(to == Scalar::UInt ? Op::FToU : Op::FToS, values), to);
  const bool keepsValue = bitsOf(from) < bitsOf(to) && (isSigned(to) || !isSigned(from));
  return keepsValue ? values : wrap(b, values, to);
}

Values apply(VectorBuilder& b, Operator op, Scalar scalar, const Values& x, const Values& y) {
  if (isLong(scalar) && op != Operator::Comma) return applyToLongs(b, op, isSigned(scalar), x, y);
  const auto pick = [&](Op real, Op signedOp, Op unsignedOp) {
    return isReal(scalar) ? real : isSigned(scalar) ? signedOp : unsignedOp;
  };
  switch (op) {
    case Operator::Add: return b.map(pick(Op::FAdd, Op::IAdd, Op::IAdd), x, y);
    case Operator::Subtract: return b.map(pick(Op::FSub, Op::ISub, Op::ISub), x, y);
    case Operator::Multiply: return b.map(pick(Op::FMul, Op::IMul, Op::IMul), x, y);
    case Operator::Divide:
      return isSigned(scalar) ? divideSigned(b, Op::UDiv, x, y) : b.map(isReal(scalar) ? Op::FDiv : Op::UDiv, x, y);
    case Operator::Remainder: return isSigned(scalar) ? divideSigned(b, Op::URem, x, y) : b.map(Op::URem, x, y);
    case Operator::And:
    case Operator::BitAnd: return b.map(Op::And, x, y);
    case Operator::Or:
    case Operator::BitOr: return b.map(Op::Or, x, y);
    case Operator::BitXor: return b.map(Op::Xor, x, y);
    case Operator::ShiftLeft: return b.map(Op::Shl, x, y);
    case Operator::ShiftRight: return b.map(isSigned(scalar) ? Op::SShr : Op::UShr, x, y);
    case Operator::Less: return b.map(pick(Op::FLt, Op::SLt, Op::ULt), x, y);
    case Operator::Greater: return b.map(pick(Op::FLt, Op::SLt, Op::ULt), y, x);
    case Operator::LessEqual: return b.map(pick(Op::FGe, Op::SGe, Op::UGe), y, x);
    case Operator::GreaterEqual: return b.map(pick(Op::FGe, Op::SGe, Op::UGe), x, y);
    case Operator::Equal: return b.map(pick(Op::FEq, Op::IEq, Op::IEq), x, y);
    case Operator::NotEqual: return b.map(pick(Op::FNe, Op::INe, Op::INe), x, y);
    case Operator::Negate: return isReal(scalar) ? b.map(Op::FNeg, x) : b.map(Op::ISub, {b.i32(0)}, x);
    case Operator::Complement:
    case Operator::Not: return b.map(Op::Not, x);
    case Operator::Comma: break;
  }
  return y;
}

Values countOnes(VectorBuilder& b, const Values& words) {
  const auto field = [&](const Values& x, unsigned shift, std::uint32_t mask) {
    return b.map(Op::And, shift == 0 ? x : b.map(Op::UShr, x, {b.i32(shift)}), {b.i32(mask)});
  };
  const Values pairs = b.map(Op::ISub, words, field(words, 1, 0x55555555));
  const Values lowPairs = field(pairs, 0, 0x33333333);
  const Values nibbles = b.map(Op::IAdd, lowPairs, field(pairs, 2, 0x33333333));
  const Values bytes = field(b.map(Op::IAdd, nibbles, b.map(Op::UShr, nibbles, {b.i32(4)})), 0, 0x0F0F0F0F);
  return b.map(Op::UShr, b.map(Op::IMul, bytes, {b.i32(0x01010101)}), {b.i32(24)});
}

/// By the exponent of a float. With the bit below the highest cleared, rounding cannot raise that.
Values leadingZeros(VectorBuilder& b, const Values& words) {
  constexpr std::uint32_t exponentOfTopBit = 127 + 31;
  const Values sparse = b.map(Op::And, words, b.map(Op::Not, b.map(Op::UShr, words, {b.i32(1)})));
  const Values exponent = b.map(Op::UShr, b.map(Op::AsInt, b.map(Op::UToF, sparse)), {b.i32(23)});
  return b.map(Op::UMin, b.map(Op::ISub, {b.i32(exponentOfTopBit)}, exponent), {b.i32(32)});
}

Values toWords(VectorBuilder& b, const Values& values) {
  switch (b.typeOf(values[0])) {
    case ir::Type::Bool: return convert(b, values, Scalar::Bool, Scalar::Int);
    case ir::Type::F32: return b.map(Op::AsInt, values);
    case ir::Type::F64:
    case ir::Type::I64:
      return b.lanes(2 * values.size(),
                     [&](unsigned i) { return b.op(i % 2 == 0 ? Op::LowWord : Op::HighWord, values[i / 2]); });
    case ir::Type::I32: return values;
    case ir::Type::Void: break;
  }
  BRCC_UNREACHABLE("a value has a type");
}

Values fromWords(VectorBuilder& b, const Values& words, Scalar scalar) {
  switch (typeOf(scalar)) {
    case ir::Type::Bool: return convert(b, words, Scalar::Int, Scalar::Bool);
    case ir::Type::F32: return b.map(Op::AsFloat, words);
    case ir::Type::F64:
    case ir::Type::I64:
      return b.lanes(words.size() / 2, [&](unsigned i) {
        return b.op(isLong(scalar) ? Op::MakeLong : Op::MakeDouble, words[2 * i], words[2 * i + 1]);
      });
    case ir::Type::I32: return words;
    case ir::Type::Void: break;
  }
  BRCC_UNREACHABLE("a value has a type");
}

Index asIndex(VectorBuilder& b, ir::Value value, Scalar type) {
  if (isLong(type)) {
    const ir::Value low = b.op(Op::LowWord, value), high = b.op(Op::HighWord, value);
    const ir::Value isNegative = isSigned(type) ? b.op(Op::SLt, high, b.i32(0)) : b.boolean(false);
    const ir::Value beyond = b.op(Op::Select, isNegative, b.i32(-1), b.i32(~signBit));
    const ir::Value limited = b.op(Op::UMin, low, b.i32(~signBit));
    return {b.op(Op::Select, b.op(Op::IEq, high, b.i32(0)), limited, beyond), Scalar::Int};
  }
  if (type != Scalar::Double) return {value, type};
  const ir::Value truncated = truncateMagnitude(b, {value})[0];
  const ir::Value limited = b.op(Op::Select, b.op(Op::FLt, value, b.f64(signBit)), truncated, b.i32(~signBit));
  return {b.op(Op::Select, b.op(Op::FGe, value, b.f64(0)), limited, b.i32(-1)), Scalar::Int};
}

ir::Value asInteger(VectorBuilder& b, Index index) {
  return index.type == Scalar::Float ? b.op(Op::FToS, index.value) : index.value;
}

ir::Value asScatterIndex(VectorBuilder& b, Index index) {
  if (index.type != Scalar::Float) return index.value;
  const ir::Value truncated = b.op(Op::FToS, index.value);
  return b.op(Op::Select, b.op(Op::FGe, index.value, b.f32(0)), truncated, b.i32(-1));
}

Values clampIndices(VectorBuilder& b, std::span<const Index> indices, const Values& sizes) {
  const Values integers = b.lanes(indices.size(), [&](unsigned i) {
    return indices[i].type == Scalar::UInt ? b.op(Op::UMin, indices[i].value, b.i32(~signBit))
                                           : asInteger(b, indices[i]);
  });
  const Values lasts = b.lanes(indices.size(), [&](unsigned i) { return b.op(Op::ISub, sizes[i], b.i32(1)); });
  return b.map(Op::SMax, b.map(Op::LimitIndex, integers, lasts), {b.i32(0)});
}

}  // namespace brcc::lower
