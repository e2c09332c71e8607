#include "runtime/lift/from_il/arithmetic.h"

#include <cfloat>
#include <cmath>
#include <numbers>

#include "core/support/assert.h"

namespace brcc::lift {
namespace {

using ir::noValue;
using ir::Op;
using ir::Value;

class Arithmetic {
public:
  Arithmetic(ir::Builder& builder, Registers& registers, const il::Instruction& instruction)
      : b_(builder), registers_(registers), instruction_(instruction), info_(il::info(instruction.opcode)) {}

  Lanes lanes() {
    switch (info_.family) {
      case il::Family::Integer: return eachLane(&Arithmetic::ofIntegers);
      case il::Family::Float: return eachLane(&Arithmetic::ofFloats);
      case il::Family::Across: return acrossLanes();
      case il::Family::Wide: return ofWide();
      case il::Family::General: return ofLongs();
      case il::Family::Control:
      case il::Family::Memory:
      case il::Family::Atomic: break;
    }
    BRCC_UNREACHABLE("an instruction that only computes");
  }

private:
  Value source(unsigned index, unsigned lane) {
    return index < info_.sources ? registers_.read(instruction_.sources[index], info_.source, lane) : noValue;
  }

  Value select(Value condition, Value a, Value b) { return b_.op(Op::Select, condition, a, b); }
  Value isZero(Value value) { return b_.op(Op::FEq, value, b_.function().constant(b_.typeOf(value), 0)); }

  Lanes spread(Value value) {
    if (!isWide(b_.typeOf(value))) return {value, value, value, value};
    const Value low = b_.op(Op::LowWord, value);
    const Value high = b_.op(Op::HighWord, value);
    return {low, high, low, high};
  }

  Lanes eachLane(Value (Arithmetic::*compute)(Value, Value, Value)) {
    Lanes results{};
    for (unsigned lane = 0; lane < 4; ++lane) {
      if (instruction_.destination.mask[lane] != il::Write::Result) continue;
      const std::array sources{source(0, lane), source(1, lane), source(2, lane)};
      results[lane] = (this->*compute)(sources[0], sources[1], sources[2]);
    }
    return results;
  }

  Value ofIntegers(Value a, Value b, Value c) {
    const auto direct = [&](Op op) { return b_.op(op, a, b); };
    switch (static_cast<il::IntegerOpcode>(instruction_.opcode)) {
      using enum il::IntegerOpcode;
      case INegate: return b_.op(Op::ISub, b_.i32(0), a);
      case IMad:
      case UMad: return b_.op(Op::IAdd, direct(Op::IMul), c);
      case IAdd: return direct(Op::IAdd);
      case IMul:
      case UMul: return direct(Op::IMul);
      case IMulHigh: return direct(Op::SMulHigh);
      case UMulHigh: return direct(Op::UMulHigh);
      case UDiv: return direct(Op::UDiv);
      case UMod: return direct(Op::URem);
      case IMin: return direct(Op::SMin);
      case IMax: return direct(Op::SMax);
      case UMin: return direct(Op::UMin);
      case UMax: return direct(Op::UMax);
      case IEq: return direct(Op::IEq);
      case INe: return direct(Op::INe);
      case ILt: return direct(Op::SLt);
      case IGe: return direct(Op::SGe);
      case ULt: return direct(Op::ULt);
      case UGe: return direct(Op::UGe);
      case IShl: return direct(Op::Shl);
      case IShr: return direct(Op::SShr);
      case UShr: return direct(Op::UShr);
      case And: return direct(Op::And);
      case IOr: return direct(Op::Or);
      case IXor: return direct(Op::Xor);
      case INot: return direct(Op::Not);
      case ICountBits: return direct(Op::CountOnes);
      case FirstBitHigh: return select(b_.op(Op::IEq, a, b_.i32(0)), b_.i32(~0U), direct(Op::LeadingZeros));
      case IToF: return direct(Op::SToF);
      case UToF: return direct(Op::UToF);
    }
    BRCC_UNREACHABLE("an opcode of this family");
  }

  Value ofFloats(Value a, Value b, Value c) {
    const auto direct = [&](Op op) { return b_.op(op, a, b, c); };
    switch (static_cast<il::FloatOpcode>(instruction_.opcode)) {
      using enum il::FloatOpcode;
      case Mov: return a;
      case CmovLogical: return select(b_.op(Op::INe, bits(a), b_.i32(0)), bits(b), bits(c));
      case Cmov: return b;
      case Cmp: return select(compare(b_, instruction_.relation, a, threshold()), b, c);
      case Mul: return legacyProduct(a, b);
      case Mad: return direct(Op::FMadZero);
      case Div: return unlessZero(b, direct(Op::FDiv), b_.op(Op::FLt, a, b_.f32(0)));
      case Mod: return remainder(a, b);
      case Set: return select(compare(b_, instruction_.relation, a, b), b_.f32(1), b_.f32(0));
      case Clamp: return b_.op(Op::FMin, b_.op(Op::FMax, a, b), c);
      case Lrp: return interpolate(a, b, c);
      case Sgn: return signOf(b_, a);
      case Rnd: return b_.op(Op::Floor, b_.op(Op::FAdd, a, b_.f32(0.5F)));
      case Frc: return fraction(a);
      case PiReduce: return reduceAngle(a);
      case Add: return direct(Op::FAdd);
      case Sub: return direct(Op::FSub);
      case MulIeee: return direct(Op::FMul);
      case Fma:
      case MadIeee: return direct(Op::FMad);
      case Eq: return direct(Op::FEq);
      case Ne: return direct(Op::FNe);
      case Lt: return direct(Op::FLt);
      case Ge: return direct(Op::FGe);
      case Min:
      case MinIeee: return direct(Op::FMin);
      case Max:
      case MaxIeee: return direct(Op::FMax);
      case Abs: return direct(Op::FAbs);
      case RoundNegInf: return direct(Op::Floor);
      case RoundPlusInf: return direct(Op::Ceil);
      case RoundZ: return direct(Op::Trunc);
      case RoundNearest: return direct(Op::RoundEven);
      case SqrtVec: return direct(Op::Sqrt);
      case RsqVec: return direct(Op::Rsqrt);
      case ExpVec: return direct(Op::Exp2);
      case LogVec: return direct(Op::Log2);
      case SinVec: return direct(Op::Sin);
      case CosVec: return direct(Op::Cos);
      case FToI: return direct(Op::FToS);
      case FToU: return direct(Op::FToU);
    }
    BRCC_UNREACHABLE("an opcode of this family");
  }

  Value bits(Value value) { return b_.op(Op::AsInt, value); }
  Value threshold() { return b_.function().constant(ir::Type::F32, instruction_.number); }
  Value legacyProduct(Value a, Value b) { return b_.op(Op::FMulZero, a, b); }

  /// Applies the instruction's `_zeroop` to the IEEE `result`.
  Value unlessZero(Value operand, Value result, Value isNegative) {
    const ir::Type type = b_.typeOf(result);
    const auto largest = [&](float sign) {
      return type == ir::Type::F64 ? b_.f64(sign * DBL_MAX) : b_.f32(sign * FLT_MAX);
    };
    switch (instruction_.zeroOp) {
      case il::ZeroOp::Zero: return select(isZero(operand), b_.function().constant(type, 0), result);
      case il::ZeroOp::FltMax: return select(isZero(operand), select(isNegative, largest(-1), largest(1)), result);
      case il::ZeroOp::Infinity:
      case il::ZeroOp::InfElseMax: break;
    }
    return result;
  }

  Value interpolate(Value weight, Value a, Value b) {
    const Value first = b_.op(Op::FMul, weight, a);
    return b_.op(Op::FAdd, first, b_.op(Op::FMul, b_.op(Op::FSub, b_.f32(1), weight), b));
  }

  Value remainder(Value a, Value b) {
    const Value multiple = b_.op(Op::FMul, b, b_.op(Op::Trunc, b_.op(Op::FDiv, a, b)));
    return select(isZero(b), a, b_.op(Op::FSub, a, multiple));
  }

  Value fraction(Value a) {
    const Value below = b_.typeOf(a) == ir::Type::F64 ? b_.f64(1 - DBL_EPSILON / 2) : b_.f32(1 - FLT_EPSILON / 2);
    const Value rest = b_.op(Op::FSub, a, b_.op(Op::Floor, a));
    return select(b_.op(Op::FLt, below, rest), below, rest);
  }

  Value reduceAngle(Value a) {
    constexpr float pi = std::numbers::pi_v<float>;
    const Value turns = fraction(b_.op(Op::FAdd, b_.op(Op::FDiv, a, b_.f32(2 * pi)), b_.f32(0.5F)));
    return b_.op(Op::FSub, b_.op(Op::FMul, turns, b_.f32(2 * pi)), b_.f32(pi));
  }

  Value crossTerm(unsigned i, unsigned j) {
    const Value first = b_.op(Op::FMul, source(0, i), source(1, j));
    return b_.op(Op::FSub, first, b_.op(Op::FMul, source(0, j), source(1, i)));
  }

  template <class Term>
  Value sum(unsigned count, Term term) {
    Value total = term(0);
    for (unsigned lane = 1; lane < count; ++lane) total = b_.op(Op::FAdd, total, term(lane));
    return total;
  }

  Lanes acrossLanes() {
    const auto legacy = [&](unsigned lane) { return legacyProduct(source(0, lane), source(1, lane)); };
    const auto ieee = [&](unsigned lane) { return b_.op(Op::FMul, source(0, lane), source(1, lane)); };
    const auto square = [&](unsigned lane) {
      const Value side = info_.sources == 1 ? source(0, lane) : b_.op(Op::FSub, source(0, lane), source(1, lane));
      return b_.op(Op::FMul, side, side);
    };
    const Value a = source(0, 3);
    const auto ofW = [&](Op op) { return b_.op(op, a, source(1, 3)); };
    switch (static_cast<il::AcrossOpcode>(instruction_.opcode)) {
      using enum il::AcrossOpcode;
      case Rcp: return spread(unlessZero(a, b_.op(Op::FDiv, b_.f32(1), a), b_.boolean(false)));
      case Rsq: return spread(unlessZero(a, ofW(Op::Rsqrt), b_.boolean(false)));
      case Log: return spread(unlessZero(a, ofW(Op::Log2), b_.boolean(true)));
      case Ln: return spread(unlessZero(a, ofW(Op::Log), b_.boolean(true)));
      case Sqrt: return spread(ofW(Op::Sqrt));
      case Exp: return spread(ofW(Op::Exp2));
      case Exn: return spread(ofW(Op::Exp));
      case Pow: return spread(ofW(Op::Pow));
      case Sin: return spread(ofW(Op::Sin));
      case Cos: return spread(ofW(Op::Cos));
      case Tan: return spread(ofW(Op::Tan));
      case Asin: return spread(ofW(Op::Asin));
      case Acos: return spread(ofW(Op::Acos));
      case Atan: return spread(ofW(Op::Atan));
      case SinCos: return {ofW(Op::Cos), ofW(Op::Sin)};
      case Dp2: return spread(sum(2, legacy));
      case Dp3: return spread(sum(3, legacy));
      case Dp4: return spread(sum(4, legacy));
      case Dp2Ieee: return spread(sum(2, ieee));
      case Dp3Ieee: return spread(sum(3, ieee));
      case Dp4Ieee: return spread(sum(4, ieee));
      case Dp2Add: return spread(b_.op(Op::FAdd, sum(2, legacy), source(2, 2)));
      case Len:
      case Dist: return spread(b_.op(Op::Sqrt, sum(4, square)));
      case Crs: return {crossTerm(1, 2), crossTerm(2, 0), crossTerm(0, 1)};
      case FToD: return spread(b_.op(Op::Widen, source(0, 0)));
    }
    BRCC_UNREACHABLE("an opcode of this family");
  }

  Lanes ofWide() {
    const auto wide = [&](unsigned i) {
      if (i >= info_.sources) return noValue;
      const bool isInteger = il::dataOf(instruction_.opcode, i) == il::Data::Int;
      const il::Source& source = instruction_.sources[i];
      return isInteger ? registers_.read(source, il::Data::Int, 0) : registers_.readDouble(source);
    };
    const std::array sources{wide(0), wide(1), wide(2)};
    const auto direct = [&](Op op) { return spread(b_.op(op, sources[0], sources[1], sources[2])); };
    const auto reciprocal = [&](Value divisor) {
      return spread(unlessZero(sources[0], b_.op(Op::FDiv, b_.f64(1), divisor), b_.boolean(false)));
    };
    switch (static_cast<il::WideOpcode>(instruction_.opcode)) {
      using enum il::WideOpcode;
      case DAdd: return direct(Op::FAdd);
      case DMul: return direct(Op::FMul);
      case DDiv: return direct(Op::FDiv);
      case DMad: return direct(Op::FMad);
      case DMin: return direct(Op::FMin);
      case DMax: return direct(Op::FMax);
      case DSqrt: return direct(Op::Sqrt);
      case DRcp: return reciprocal(sources[0]);
      case DRsq: return reciprocal(b_.op(Op::Sqrt, sources[0]));
      case DMov: return spread(sources[0]);
      case DMovc: return spread(select(b_.op(Op::IEq, sources[0], b_.i32(0)), sources[1], sources[2]));
      case DEq: return direct(Op::FEq);
      case DNe: return direct(Op::FNe);
      case DLt: return direct(Op::FLt);
      case DGe: return direct(Op::FGe);
      case DToF: return direct(Op::Narrow);
      case DFrac: return spread(fraction(sources[0]));
      case DLdexp: return spread(scale(sources[0], sources[1]));
      case DFrexp: return splitDouble(sources[0]);
    }
    BRCC_UNREACHABLE("an opcode of this family");
  }

  Lanes ofLongs() {
    const auto operand = [&](unsigned i) {
      const auto word = [&](unsigned lane) { return registers_.read(instruction_.sources[i], il::Data::Int, lane); };
      const Value low = word(0);
      return il::dataOf(instruction_.opcode, i) == il::Data::Int ? low : b_.op(Op::MakeLong, low, word(1));
    };
    constexpr std::array ops{Op::LongAdd, Op::LongSub, Op::LongMul,  Op::LongAnd, Op::LongOr,
                             Op::LongXor, Op::LongShl, Op::LongSShr, Op::LongUShr};
    const Value first = operand(0);
    return spread(
        b_.op(ops.at(static_cast<int>(instruction_.opcode) - static_cast<int>(il::Opcode::LAdd)), first, operand(1)));
  }

  /// Scales in steps that leave the one rounding of a denormal result to the last multiply.
  Value scale(Value value, Value exponent) {
    constexpr int most = DBL_MAX_EXP - 1;
    constexpr int least = DBL_MIN_EXP - 1;
    constexpr int stepDown = least + DBL_MANT_DIG;
    const auto timesPower = [&](Value power) {
      const Value high = b_.op(Op::Shl, b_.op(Op::IAdd, power, b_.i32(most)), b_.i32(20));
      return b_.op(Op::FMul, value, b_.op(Op::MakeDouble, b_.i32(0), high));
    };
    for (int i = 0; i < 2; ++i) {
      const Value down = select(b_.op(Op::SLt, exponent, b_.i32(least)), b_.i32(stepDown), b_.i32(0));
      const Value step = select(b_.op(Op::SLt, b_.i32(most), exponent), b_.i32(most), down);
      value = timesPower(step);
      exponent = b_.op(Op::ISub, exponent, step);
    }
    return timesPower(b_.op(Op::SMin, b_.op(Op::SMax, exponent, b_.i32(least)), b_.i32(most)));
  }

  Lanes splitDouble(Value value) {
    constexpr std::uint32_t exponentBits = 0x7FF00000;
    const Value magnitude = b_.op(Op::FAbs, value);
    const Value isTiny = b_.op(Op::FLt, magnitude, b_.f64(DBL_MIN));
    const Value normal = select(isTiny, b_.op(Op::FMul, value, b_.f64(0x1p64)), value);
    const Value high = b_.op(Op::HighWord, normal);
    const Value field = b_.op(Op::UShr, b_.op(Op::And, high, b_.i32(exponentBits)), b_.i32(20));
    const Value exponent = b_.op(Op::ISub, field, select(isTiny, b_.i32(1022 + 64), b_.i32(1022)));
    const Value mantissa = b_.op(Op::Or, b_.op(Op::And, high, b_.i32(~exponentBits)), b_.i32(1022 << 20));
    const Value isFinite = b_.op(Op::FLt, magnitude, b_.f64(HUGE_VAL));
    return {b_.i32(0), select(isFinite, select(isZero(value), b_.i32(0), exponent), b_.i32(~0U)),
            select(isFinite, b_.op(Op::LowWord, normal), b_.i32(0)),
            select(isFinite, select(isZero(value), high, mantissa), b_.i32(0x7FF80000))};
  }

  ir::Builder& b_;
  Registers& registers_;
  const il::Instruction& instruction_;
  const il::OpcodeInfo& info_;
};

}  // namespace

Value compare(ir::Builder& builder, il::Relation relation, Value a, Value b) {
  switch (relation) {
    case il::Relation::Eq: return builder.op(Op::FEq, a, b);
    case il::Relation::Ne: return builder.op(Op::FNe, a, b);
    case il::Relation::Lt: return builder.op(Op::FLt, a, b);
    case il::Relation::Le: return builder.op(Op::FGe, b, a);
    case il::Relation::Gt: return builder.op(Op::FLt, b, a);
    case il::Relation::Ge: return builder.op(Op::FGe, a, b);
  }
  BRCC_UNREACHABLE("a relation");
}

Lanes compute(ir::Builder& builder, Registers& registers, const il::Instruction& instruction) {
  return Arithmetic(builder, registers, instruction).lanes();
}

}  // namespace brcc::lift
