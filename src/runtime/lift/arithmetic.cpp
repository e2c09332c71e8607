#include "runtime/lift/arithmetic.h"

#include <cfloat>
#include <cmath>
#include <numbers>

namespace brcc::lift {
namespace {

using il::Opcode;
using ir::noValue;
using ir::Op;
using ir::Value;

/// The operation that does all of an instruction's work on its sources.
std::optional<Op> equivalentOf(Opcode opcode) {
  switch (opcode) {
    case Opcode::IAdd: return Op::IAdd;
    case Opcode::IMul:
    case Opcode::UMul: return Op::IMul;
    case Opcode::IMulHigh: return Op::SMulHigh;
    case Opcode::UMulHigh: return Op::UMulHigh;
    case Opcode::UDiv: return Op::UDiv;
    case Opcode::UMod: return Op::URem;
    case Opcode::IMin: return Op::SMin;
    case Opcode::IMax: return Op::SMax;
    case Opcode::UMin: return Op::UMin;
    case Opcode::UMax: return Op::UMax;
    case Opcode::IEq: return Op::IEq;
    case Opcode::INe: return Op::INe;
    case Opcode::ILt: return Op::SLt;
    case Opcode::IGe: return Op::SGe;
    case Opcode::ULt: return Op::ULt;
    case Opcode::UGe: return Op::UGe;
    case Opcode::IShl: return Op::Shl;
    case Opcode::IShr: return Op::SShr;
    case Opcode::UShr: return Op::UShr;
    case Opcode::And: return Op::And;
    case Opcode::IOr: return Op::Or;
    case Opcode::IXor: return Op::Xor;
    case Opcode::INot: return Op::Not;
    case Opcode::FToI: return Op::FToS;
    case Opcode::FToU: return Op::FToU;
    case Opcode::IToF: return Op::SToF;
    case Opcode::UToF: return Op::UToF;
    case Opcode::DToF: return Op::Narrow;
    case Opcode::Add:
    case Opcode::DAdd: return Op::FAdd;
    case Opcode::Sub: return Op::FSub;
    case Opcode::MulIeee:
    case Opcode::DMul: return Op::FMul;
    case Opcode::MadIeee:
    case Opcode::DMad: return Op::FMad;
    case Opcode::DDiv: return Op::FDiv;
    case Opcode::Eq:
    case Opcode::DEq: return Op::FEq;
    case Opcode::Ne:
    case Opcode::DNe: return Op::FNe;
    case Opcode::Lt:
    case Opcode::DLt: return Op::FLt;
    case Opcode::Ge:
    case Opcode::DGe: return Op::FGe;
    case Opcode::Min:
    case Opcode::MinIeee: return Op::FMin;
    case Opcode::Max:
    case Opcode::MaxIeee: return Op::FMax;
    case Opcode::Abs: return Op::FAbs;
    case Opcode::RoundNegInf: return Op::Floor;
    case Opcode::RoundPlusInf: return Op::Ceil;
    case Opcode::RoundZ: return Op::Trunc;
    case Opcode::RoundNearest: return Op::RoundEven;
    case Opcode::SqrtVec:
    case Opcode::Sqrt: return Op::Sqrt;
    case Opcode::RsqVec: return Op::Rsqrt;
    case Opcode::ExpVec:
    case Opcode::Exp: return Op::Exp2;
    case Opcode::LogVec: return Op::Log2;
    case Opcode::SinVec:
    case Opcode::Sin: return Op::Sin;
    case Opcode::CosVec:
    case Opcode::Cos: return Op::Cos;
    case Opcode::Exn: return Op::Exp;
    case Opcode::Pow: return Op::Pow;
    case Opcode::Tan: return Op::Tan;
    case Opcode::Asin: return Op::Asin;
    case Opcode::Acos: return Op::Acos;
    case Opcode::Atan: return Op::Atan;
    default: return std::nullopt;
  }
}

class Arithmetic {
public:
  Arithmetic(ir::Builder& builder, Registers& registers, const il::Instruction& instruction)
      : b_(builder), registers_(registers), instruction_(instruction), info_(il::info(instruction.opcode)) {}

  Lanes lanes() {
    const Opcode opcode = instruction_.opcode;
    if (opcode == Opcode::FToD) return spread(b_.op(Op::Widen, source(0, 0)));
    if (opcode == Opcode::DFrexp) return splitDouble(registers_.readDouble(instruction_.sources[0]));
    if (info_.source == il::Data::Double) return spread(ofDoubles());
    if (opcode == Opcode::SinCos) return {b_.op(Op::Cos, source(0, 3)), b_.op(Op::Sin, source(0, 3))};
    if (opcode == Opcode::Crs) return {crossTerm(1, 2), crossTerm(2, 0), crossTerm(0, 1)};
    if (opcode >= Opcode::Rcp && opcode <= Opcode::Atan) return spread(ofLane(3));
    if (opcode >= Opcode::Dp2 && opcode <= Opcode::Dist) return spread(acrossLanes());
    Lanes results{};
    for (unsigned lane = 0; lane < 4; ++lane) {
      if (instruction_.destination.mask[lane] == il::Write::Result) results[lane] = ofLane(lane);
    }
    return results;
  }

private:
  Value source(unsigned index, unsigned lane) {
    return index < info_.sources ? registers_.read(instruction_.sources[index], info_.source, lane) : noValue;
  }

  Value select(Value condition, Value a, Value b) { return b_.op(Op::Select, condition, a, b); }
  Value isZero(Value value) { return b_.op(Op::FEq, value, b_.function().constant(b_.typeOf(value), 0)); }

  Lanes spread(Value value) {
    if (b_.typeOf(value) != ir::Type::F64) return {value, value, value, value};
    const Value low = b_.op(Op::LowWord, value);
    const Value high = b_.op(Op::HighWord, value);
    return {low, high, low, high};
  }

  Value ofLane(unsigned lane) {
    const Value a = source(0, lane);
    const Value b = source(1, lane);
    const Value c = source(2, lane);
    if (const auto op = equivalentOf(instruction_.opcode)) return b_.op(*op, a, b, c);
    switch (instruction_.opcode) {
      case Opcode::CmovLogical: return select(b_.op(Op::INe, bits(a), b_.i32(0)), bits(b), bits(c));
      case Opcode::Cmov: return b;
      case Opcode::Cmp: return select(compare(b_, instruction_.relation, a, threshold()), b, c);
      case Opcode::INegate: return b_.op(Op::ISub, b_.i32(0), a);
      case Opcode::IMad:
      case Opcode::UMad: return b_.op(Op::IAdd, b_.op(Op::IMul, a, b), c);
      case Opcode::Mul: return legacyProduct(a, b);
      case Opcode::Mad: return select(eitherIsZero(a, b), b_.op(Op::FAdd, b_.f32(0), c), b_.op(Op::FMad, a, b, c));
      case Opcode::Div: return unlessZero(b, b_.op(Op::FDiv, a, b), b_.op(Op::FLt, a, b_.f32(0)));
      case Opcode::Mod: return remainder(a, b);
      case Opcode::Set: return select(compare(b_, instruction_.relation, a, b), b_.f32(1), b_.f32(0));
      case Opcode::Clamp: return b_.op(Op::FMin, b_.op(Op::FMax, a, b), c);
      case Opcode::Lrp:
        return b_.op(Op::FAdd, b_.op(Op::FMul, a, b), b_.op(Op::FMul, b_.op(Op::FSub, b_.f32(1), a), c));
      case Opcode::Sgn: return signOf(b_, a);
      case Opcode::Rnd: return b_.op(Op::Floor, b_.op(Op::FAdd, a, b_.f32(0.5F)));
      case Opcode::Frc: return fraction(a);
      case Opcode::PiReduce: return reduceAngle(a);
      case Opcode::Rcp: return unlessZero(a, b_.op(Op::FDiv, b_.f32(1), a), b_.boolean(false));
      case Opcode::Rsq: return unlessZero(a, b_.op(Op::Rsqrt, a), b_.boolean(false));
      case Opcode::Log: return unlessZero(a, b_.op(Op::Log2, a), b_.boolean(true));
      case Opcode::Ln: return unlessZero(a, b_.op(Op::Log, a), b_.boolean(true));
      default: return a;
    }
  }

  Value bits(Value value) { return b_.op(Op::AsInt, value); }
  Value threshold() { return b_.function().constant(ir::Type::F32, instruction_.number); }
  Value eitherIsZero(Value a, Value b) { return b_.op(Op::Or, isZero(a), isZero(b)); }
  Value legacyProduct(Value a, Value b) { return select(eitherIsZero(a, b), b_.f32(0), b_.op(Op::FMul, a, b)); }

  /// Applies the instruction's `_zeroop` to the IEEE `result`.
  Value unlessZero(Value operand, Value result, Value isNegative) {
    switch (instruction_.zeroOp) {
      case il::ZeroOp::Zero: return select(isZero(operand), b_.f32(0), result);
      case il::ZeroOp::FltMax:
        return select(isZero(operand), select(isNegative, b_.f32(-FLT_MAX), b_.f32(FLT_MAX)), result);
      default: return result;
    }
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

  Value acrossLanes() {
    const auto legacy = [&](unsigned lane) { return legacyProduct(source(0, lane), source(1, lane)); };
    const auto ieee = [&](unsigned lane) { return b_.op(Op::FMul, source(0, lane), source(1, lane)); };
    const auto square = [&](unsigned lane) {
      const Value side = info_.sources == 1 ? source(0, lane) : b_.op(Op::FSub, source(0, lane), source(1, lane));
      return b_.op(Op::FMul, side, side);
    };
    switch (instruction_.opcode) {
      case Opcode::Dp2: return sum(2, legacy);
      case Opcode::Dp3: return sum(3, legacy);
      case Opcode::Dp4: return sum(4, legacy);
      case Opcode::Dp2Ieee: return sum(2, ieee);
      case Opcode::Dp3Ieee: return sum(3, ieee);
      case Opcode::Dp4Ieee: return sum(4, ieee);
      case Opcode::Dp2Add: return b_.op(Op::FAdd, sum(2, legacy), source(2, 2));
      default: return b_.op(Op::Sqrt, sum(4, square));
    }
  }

  Value ofDoubles() {
    const Value a = registers_.readDouble(instruction_.sources[0]);
    if (instruction_.opcode == Opcode::DFrac) return fraction(a);
    if (instruction_.opcode == Opcode::DLdexp)
      return scale(a, registers_.read(instruction_.sources[1], il::Data::Int, 0));
    const auto other = [&](unsigned i) {
      return i < info_.sources ? registers_.readDouble(instruction_.sources[i]) : noValue;
    };
    const Value b = other(1);
    return b_.op(*equivalentOf(instruction_.opcode), a, b, other(2));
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
    default: return builder.op(Op::FGe, a, b);
  }
}

Lanes compute(ir::Builder& builder, Registers& registers, const il::Instruction& instruction) {
  return Arithmetic(builder, registers, instruction).lanes();
}

}  // namespace brcc::lift
