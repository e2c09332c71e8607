#include "runtime/engines/check/arithmetic.h"

#include <cfloat>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

#include "core/support/assert.h"

namespace brcc::check {
namespace {

using il::Opcode;

Word toWord(bool condition) { return condition ? ~Word{0} : 0; }
Word toWord(float number) { return bitsOf(number); }
Word toWord(std::int32_t number) { return number; }
Word toWord(Word word) { return word; }

/// Applies a function of `T`s to each lane.
template <class T>
Value each(auto function, const auto&... values) {
  Value result;
  for (unsigned lane = 0; lane < 4; ++lane) result[lane] = toWord(function(std::bit_cast<T>(values[lane])...));
  return result;
}

Value fromW(auto function, const auto&... values) { return splat(bitsOf(function(asFloat(values[3])...))); }

float legacyProduct(float a, float b) { return a == 0 || b == 0 ? 0.0F : a * b; }
float legacyMad(float a, float b, float c) { return (a == 0 || b == 0) && std::isnan(a * b) ? c : std::fma(a, b, c); }
float ieeeProduct(float a, float b) { return a * b; }
float signOf(float a) { return a < 0 ? -1.0F : a == 0 ? 0.0F : 1.0F; }
float reciprocalRoot(float a) { return static_cast<float>(1 / std::sqrt(double{a})); }

constexpr auto minimum = [](auto a, auto b) { return std::isnan(a) || b < a || (a == b && std::signbit(b)) ? b : a; };
constexpr auto maximum = [](auto a, auto b) { return std::isnan(a) || b > a || (a == b && std::signbit(a)) ? b : a; };

template <class T>
T fraction(T a) {
  const T rest = a - std::floor(a);
  return rest == 1 ? std::nextafter(T{1}, T{0}) : rest;
}

float reduceAngle(float a) {
  constexpr float pi = std::numbers::pi_v<float>;
  return fraction(a / (2 * pi) + 0.5F) * (2 * pi) - pi;
}

template <class T>
T truncateSaturating(float a) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(a)) return 0;
  if (a <= static_cast<float>(Limits::min())) return Limits::min();
  return a >= static_cast<float>(Limits::max()) ? Limits::max() : static_cast<T>(a);
}

/// `ieee`, unless `operand` is 0 and the instruction asks for something else; `largest` has the sign for that case.
template <class T>
T unlessZero(il::ZeroOp zeroOp, T operand, T ieee, T largest) {
  if (operand != 0) return ieee;
  return zeroOp == il::ZeroOp::Zero ? 0 : zeroOp == il::ZeroOp::FltMax ? largest : ieee;
}

float dot(const Value& a, const Value& b, unsigned lanes, float (*product)(float, float)) {
  float sum = product(asFloat(a[0]), asFloat(b[0]));
  for (unsigned lane = 1; lane < lanes; ++lane) sum += product(asFloat(a[lane]), asFloat(b[lane]));
  return sum;
}

Value length(const Value& a) { return splat(bitsOf(std::sqrt(dot(a, a, 4, ieeeProduct)))); }

Value cross(const Value& a, const Value& b) {
  auto term = [&](unsigned i, unsigned j) {
    return bitsOf(asFloat(a[i]) * asFloat(b[j]) - asFloat(a[j]) * asFloat(b[i]));
  };
  return {term(1, 2), term(2, 0), term(0, 1), 0};
}

double asDouble(const Value& value) { return std::bit_cast<double>(std::array{value[0], value[1]}); }
Value fromDouble(double number) { return std::bit_cast<Value>(std::array{number, number}); }

Value splitDouble(double number) {
  int exponent = -1;
  Value result = fromDouble(std::isfinite(number) ? std::frexp(number, &exponent) : number * 0);
  result[0] = 0;
  result[1] = exponent;
  return result;
}

Value computeInteger(Opcode opcode, const Value& a, const Value& b, const Value& c) {
  using Int = std::int32_t;
  switch (static_cast<il::IntegerOpcode>(opcode)) {
    using enum il::IntegerOpcode;
    case IAdd: return each<Word>(std::plus(), a, b);
    case INegate: return each<Word>(std::negate(), a);
    case IMul:
    case UMul: return each<Word>(std::multiplies(), a, b);
    case IMulHigh: return each<Int>([](Int x, Int y) { return Word(std::int64_t{x} * y >> 32); }, a, b);
    case UMulHigh: return each<Word>([](Word x, Word y) { return Word(std::uint64_t{x} * y >> 32); }, a, b);
    case IMad:
    case UMad: return each<Word>([](Word x, Word y, Word z) { return x * y + z; }, a, b, c);
    case UDiv: return each<Word>([](Word x, Word y) { return y == 0 ? ~Word{0} : x / y; }, a, b);
    case UMod: return each<Word>([](Word x, Word y) { return y == 0 ? ~Word{0} : x % y; }, a, b);
    case IMin: return each<Int>([](Int x, Int y) { return x < y ? x : y; }, a, b);
    case IMax: return each<Int>([](Int x, Int y) { return x > y ? x : y; }, a, b);
    case UMin: return each<Word>([](Word x, Word y) { return x < y ? x : y; }, a, b);
    case UMax: return each<Word>([](Word x, Word y) { return x > y ? x : y; }, a, b);
    case IEq: return each<Word>(std::equal_to(), a, b);
    case INe: return each<Word>(std::not_equal_to(), a, b);
    case ILt: return each<Int>(std::less(), a, b);
    case IGe: return each<Int>(std::greater_equal(), a, b);
    case ULt: return each<Word>(std::less(), a, b);
    case UGe: return each<Word>(std::greater_equal(), a, b);
    case IShl: return each<Word>([](Word x, Word y) { return x << (y & 31); }, a, b);
    case IShr: return each<Int>([](Int x, Int y) { return x >> (y & 31); }, a, b);
    case UShr: return each<Word>([](Word x, Word y) { return x >> (y & 31); }, a, b);
    case And: return each<Word>(std::bit_and(), a, b);
    case IOr: return each<Word>(std::bit_or(), a, b);
    case IXor: return each<Word>(std::bit_xor(), a, b);
    case INot: return each<Word>(std::bit_not(), a);
    case ICountBits: return each<Word>([](Word x) { return std::popcount(x); }, a);
    case FirstBitHigh: return each<Word>([](Word x) { return x == 0 ? -1 : std::countl_zero(x); }, a);
    case IToF: return each<Int>([](Int x) { return static_cast<float>(x); }, a);
    case UToF: return each<Word>([](Word x) { return static_cast<float>(x); }, a);
  }
  BRCC_UNREACHABLE("an opcode of this family");
}

Value computeWide(const il::Instruction& instruction, const Value& a, const Value& b, const Value& c) {
  const double x = asDouble(a), y = asDouble(b);
  switch (static_cast<il::WideOpcode>(instruction.opcode)) {
    using enum il::WideOpcode;
    case DToF: return splat(bitsOf(static_cast<float>(x)));
    case DAdd: return fromDouble(x + y);
    case DMul: return fromDouble(x * y);
    case DDiv: return fromDouble(x / y);
    case DMad: return fromDouble(std::fma(x, y, asDouble(c)));
    case DMin: return fromDouble(minimum(x, y));
    case DMax: return fromDouble(maximum(x, y));
    case DSqrt: return fromDouble(std::sqrt(x));
    case DRcp: return fromDouble(unlessZero(instruction.zeroOp, x, 1 / x, DBL_MAX));
    case DRsq: return fromDouble(unlessZero(instruction.zeroOp, x, 1 / std::sqrt(x), DBL_MAX));
    case DMov: return fromDouble(x);
    case DMovc: return fromDouble(a[0] == 0 ? y : asDouble(c));
    case DEq: return splat(toWord(x == y));
    case DNe: return splat(toWord(x != y));
    case DLt: return splat(toWord(x < y));
    case DGe: return splat(toWord(x >= y));
    case DFrac: return fromDouble(fraction(x));
    case DLdexp: return fromDouble(std::ldexp(x, asInt(b[0])));
    case DFrexp: return splitDouble(x);
  }
  BRCC_UNREACHABLE("an opcode of this family");
}

Value computeAcrossLanes(const il::Instruction& instruction, const Value& a, const Value& b, const Value& c) {
  auto special = [&](auto function, float largest) {
    return fromW([&](float x) { return unlessZero(instruction.zeroOp, x, function(x), largest); }, a);
  };
  switch (static_cast<il::AcrossOpcode>(instruction.opcode)) {
    using enum il::AcrossOpcode;
    case Rcp: return special([](float x) { return 1 / x; }, FLT_MAX);
    case Rsq: return special(reciprocalRoot, FLT_MAX);
    case Log: return special(log2f, -FLT_MAX);
    case Ln: return special(logf, -FLT_MAX);
    case Sqrt: return fromW(sqrtf, a);
    case Exp: return fromW(exp2f, a);
    case Exn: return fromW(expf, a);
    case Pow: return fromW(powf, a, b);
    case Sin: return fromW(sinf, a);
    case Cos: return fromW(cosf, a);
    case Tan: return fromW(tanf, a);
    case Asin: return fromW(asinf, a);
    case Acos: return fromW(acosf, a);
    case Atan: return fromW(atanf, a);
    case SinCos: return {fromW(cosf, a)[0], fromW(sinf, a)[0], 0, 0};
    case Dp2: return splat(bitsOf(dot(a, b, 2, legacyProduct)));
    case Dp3: return splat(bitsOf(dot(a, b, 3, legacyProduct)));
    case Dp4: return splat(bitsOf(dot(a, b, 4, legacyProduct)));
    case Dp2Ieee: return splat(bitsOf(dot(a, b, 2, ieeeProduct)));
    case Dp3Ieee: return splat(bitsOf(dot(a, b, 3, ieeeProduct)));
    case Dp4Ieee: return splat(bitsOf(dot(a, b, 4, ieeeProduct)));
    case Dp2Add: return splat(bitsOf(dot(a, b, 2, legacyProduct) + asFloat(c[2])));
    case Len: return length(a);
    case Dist: return length(each<float>(std::minus(), a, b));
    case Crs: return cross(a, b);
    case FToD: return fromDouble(asFloat(a[0]));
  }
  BRCC_UNREACHABLE("an opcode of this family");
}

Value computeFloat(const il::Instruction& instruction, const Value& a, const Value& b, const Value& c) {
  auto divide = [&](float x, float y) { return unlessZero(instruction.zeroOp, y, x / y, x < 0 ? -FLT_MAX : FLT_MAX); };
  auto passes = [&](Word x) { return holds(instruction.relation, asFloat(x), asFloat(instruction.number)); };
  switch (static_cast<il::FloatOpcode>(instruction.opcode)) {
    using enum il::FloatOpcode;
    case Mov: return a;
    case Cmov: return b;
    case CmovLogical: return each<Word>([](Word x, Word y, Word z) { return x != 0 ? y : z; }, a, b, c);
    case Cmp: return each<Word>([&](Word x, Word y, Word z) { return passes(x) ? y : z; }, a, b, c);
    case FToI: return each<float>(truncateSaturating<std::int32_t>, a);
    case FToU: return each<float>(truncateSaturating<Word>, a);
    case Add: return each<float>(std::plus(), a, b);
    case Sub: return each<float>(std::minus(), a, b);
    case Mul: return each<float>(legacyProduct, a, b);
    case MulIeee: return each<float>(std::multiplies(), a, b);
    case Mad: return each<float>(legacyMad, a, b, c);
    case Fma:
    case MadIeee: return each<float>(fmaf, a, b, c);
    case Div: return each<float>(divide, a, b);
    case Mod: return each<float>([](float x, float y) { return y == 0 ? x : x - y * std::trunc(x / y); }, a, b);
    case Eq: return each<float>(std::equal_to(), a, b);
    case Ne: return each<float>(std::not_equal_to(), a, b);
    case Lt: return each<float>(std::less(), a, b);
    case Ge: return each<float>(std::greater_equal(), a, b);
    case Set:
      return each<float>([&](float x, float y) { return holds(instruction.relation, x, y) ? 1.0F : 0.0F; }, a, b);
    case Min:
    case MinIeee: return each<float>(minimum, a, b);
    case Max:
    case MaxIeee: return each<float>(maximum, a, b);
    case Clamp: return each<float>(minimum, each<float>(maximum, a, b), c);
    case Lrp: return each<float>([](float x, float y, float z) { return x * y + (1 - x) * z; }, a, b, c);
    case Abs: return each<Word>([](Word x) { return x & ~signBit; }, a);
    case Sgn: return each<float>(signOf, a);
    case Rnd: return each<float>([](float x) { return std::floor(x + 0.5F); }, a);
    case RoundNegInf: return each<float>(floorf, a);
    case RoundPlusInf: return each<float>(ceilf, a);
    case RoundZ: return each<float>(truncf, a);
    case RoundNearest: return each<float>(nearbyintf, a);
    case Frc: return each<float>(fraction<float>, a);
    case PiReduce: return each<float>(reduceAngle, a);
    case SqrtVec: return each<float>(sqrtf, a);
    case RsqVec: return each<float>(reciprocalRoot, a);
    case ExpVec: return each<float>(exp2f, a);
    case LogVec: return each<float>(log2f, a);
    case SinVec: return each<float>(sinf, a);
    case CosVec: return each<float>(cosf, a);
  }
  BRCC_UNREACHABLE("an opcode of this family");
}

Value applyArithmetic(Value value, const il::Source& source) {
  if (source.invert) value = each<float>([](float x) { return 1 - x; }, value);
  if (source.bias) value = each<float>([](float x) { return x - 0.5F; }, value);
  if (source.times2) value = each<float>([](float x) { return 2 * x; }, value);
  if (source.sign) value = each<float>(signOf, value);
  const auto divisor = static_cast<unsigned>(source.divideBy);
  for (unsigned lane = 0; lane < divisor; ++lane) value[lane] = bitsOf(asFloat(value[lane]) / asFloat(value[divisor]));
  return value;
}

}  // namespace

Value compute(const il::Instruction& instruction, const Value& a, const Value& b, const Value& c) {
  switch (il::info(instruction.opcode).family) {
    case il::Family::Integer: return computeInteger(instruction.opcode, a, b, c);
    case il::Family::Float: return computeFloat(instruction, a, b, c);
    case il::Family::Across: return computeAcrossLanes(instruction, a, b, c);
    case il::Family::Wide: return computeWide(instruction, a, b, c);
    case il::Family::Control:
    case il::Family::Memory:
    case il::Family::General:
    case il::Family::Atomic: break;
  }
  BRCC_UNREACHABLE("an instruction that only computes");
}

Word computeAtomic(const il::Instruction& instruction, Word old, Word b, Word c) {
  switch (static_cast<il::AtomicOpcode>(instruction.opcode)) {
    using enum il::AtomicOpcode;
    case UavCmp:
    case UavReadCmp: return old == c ? b : old;
    case LdsCmp:
    case LdsReadCmp: return old == b ? c : old;
    case LdsMaskOr: return (old & ~b) | c;
    case UavAtomic:
    case UavReadAtomic:
    case LdsAtomic:
    case LdsReadAtomic: break;
    case UavLongAdd:
    case UavDoubleAdd:
    case UavLongCmp:
    case LdsLongAdd:
    case LdsDoubleAdd:
    case LdsLongCmp: BRCC_UNREACHABLE("an atomic of one word");
  }
  switch (static_cast<il::Atomic>(instruction.variant)) {
    using enum il::Atomic;
    case Add: return old + b;
    case Sub: return old - b;
    case ReverseSub: return b - old;
    case Min: return std::min(asInt(old), asInt(b));
    case Max: return std::max(asInt(old), asInt(b));
    case UMin: return std::min(old, b);
    case UMax: return std::max(old, b);
    case And: return old & b;
    case Or: return old | b;
    case Xor: return old ^ b;
    case Exchange: return b;
    case Increment: return old >= b ? 0 : old + 1;
    case Decrement: return old == 0 || old > b ? b : old - 1;
  }
  BRCC_UNREACHABLE("an atomic operation");
}

bool holds(il::Relation relation, float a, float b) {
  switch (relation) {
    case il::Relation::Eq: return a == b;
    case il::Relation::Ne: return a != b;
    case il::Relation::Lt: return a < b;
    case il::Relation::Le: return a <= b;
    case il::Relation::Gt: return a > b;
    case il::Relation::Ge: return a >= b;
  }
  BRCC_UNREACHABLE("a relation");
}

Value modify(Value value, const il::Source& source, il::Data data) {
  if (source.hasArithmetic()) value = applyArithmetic(value, source);
  for (unsigned lane = 0; lane < 4; ++lane) {
    if (data == il::Data::Double && lane != 1) continue;
    if (source.abs) value[lane] &= ~signBit;
    if ((source.negate >> lane & 1) != 0) value[lane] = data == il::Data::Int ? 0 - value[lane] : value[lane] ^ signBit;
  }
  return value;
}

Value modify(Value value, const il::Destination& destination) {
  if (destination.scale != 0) value = each<float>([&](float x) { return std::ldexp(x, destination.scale); }, value);
  if (destination.saturate) value = each<float>([](float x) { return x > 1 ? 1.0F : x > 0 ? x : 0.0F; }, value);
  return value;
}

}  // namespace brcc::check
