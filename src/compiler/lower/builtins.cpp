#include "compiler/lower/builtins.h"

#include <fmt/format.h>

#include <limits>
#include <numbers>

#include "compiler/lower/arithmetic.h"
#include "compiler/lower/float_functions.h"
#include "compiler/lower/long_integers.h"
#include "core/support/assert.h"

namespace brcc::lower {
namespace {

using ir::Op;
using sema::Builtin;
using sema::Operator;
using sema::Scalar;

class Intrinsics {
public:
  Intrinsics(VectorBuilder& builder, const sema::Expr& call, std::span<const Values> arguments,
             const RoutineCaller& callRoutine)
      : b_(builder),
        call_(call),
        scalar_(call.operands.empty() ? Scalar::Int : call.operands[0]->type.scalar),
        arguments_(arguments),
        callRoutine_(callRoutine) {}

  // NOLINTNEXTLINE(readability-function-size): one switch, so that a new intrinsic cannot be missed.
  Values run() {
    using std::numbers::pi;
    const auto argument = [&](std::size_t i) { return i < arguments_.size() ? arguments_[i] : Values(); };
    const Values x = argument(0), y = argument(1), z = argument(2);
    if (std::optional<Values> simple = call_.builtin == Builtin::Pow ? literalPower(x, y) : std::nullopt)
      return *simple;
    if (std::optional<Values> quick = call_.isApproximate ? approximation(x, y) : std::nullopt) return *quick;
    switch (call_.builtin) {
      case Builtin::Abs: return abs(x);
      case Builtin::Min: return min(x, y);
      case Builtin::Max: return max(x, y);
      case Builtin::Clamp: return min(max(x, y), z);
      case Builtin::Saturate: return min(max(x, splat(0)), splat(1));
      case Builtin::Sign: return sign(x);
      case Builtin::Dot: return dot(x, y);
      case Builtin::MulHi: return highProduct(x, y);
      case Builtin::Mad: return compute(Operator::Add, multiply(x, y), z);
      case Builtin::Fma: return b_.map(Op::Fma, x, y, z);
      case Builtin::Popcount: return popcount(x);
      case Builtin::Clz: return clz(x);
      case Builtin::Ctz: return ctz(x);
      case Builtin::Rotate: return rotate(x, y);
      case Builtin::CopySign: return copySign(x, y);
      case Builtin::SmoothStep: return smoothStep(x, y, z);
      case Builtin::Any: return {b_.reduce(Op::Or, convert(b_, x, scalar_, Scalar::Bool))};
      case Builtin::All: return {b_.reduce(Op::And, convert(b_, x, scalar_, Scalar::Bool))};
      case Builtin::Floor: return floor(x);
      case Builtin::Round: return round(x);
      case Builtin::RoundAway: return routine();
      case Builtin::Frac: return min(b_.map(Op::FSub, x, floor(x)), splat(isDouble() ? 1 - 0x1p-53 : 1 - 0x1p-24));
      case Builtin::Lerp: return b_.map(Op::FAdd, x, multiply(z, b_.map(Op::FSub, y, x)));
      case Builtin::Step: return convert(b_, b_.map(Op::FGe, y, x), Scalar::Bool, scalar_);
      case Builtin::IsNan: return b_.map(Op::FNe, x, x);
      case Builtin::IsInf: return b_.map(Op::FEq, abs(x), splat(std::numeric_limits<double>::infinity()));
      case Builtin::IsFinite: return b_.map(Op::FLt, abs(x), splat(std::numeric_limits<double>::infinity()));
      case Builtin::Sqrt: return sqrt(x);
      case Builtin::Cross: return cross(x, y);
      case Builtin::Length: return length(x);
      case Builtin::Distance: return length(b_.map(Op::FSub, x, y));
      case Builtin::Normalize: return normalize(x);
      case Builtin::Degrees: return scaled(x, 180 / pi);
      case Builtin::Radians: return scaled(x, pi / 180);
      case Builtin::PackBytes: return packBytes(x);
      case Builtin::UnpackBytes: return unpackBytes(toWords(b_, x));
      case Builtin::AsFloat:
      case Builtin::AsInt:
      case Builtin::AsUInt:
      case Builtin::AsDouble: return fromWords(b_, toWords(b_, x), call_.type.scalar);

      case Builtin::Ceil: return onFloats(Op::Ceil);
      case Builtin::Trunc: return onFloats(Op::Trunc);
      case Builtin::Rsqrt: return onFloats(Op::Rsqrt);
      case Builtin::Sin: return onFloats(Op::Sin);
      case Builtin::Cos: return onFloats(Op::Cos);
      case Builtin::Asin: return onFloats(Op::Asin);
      case Builtin::Acos: return onFloats(Op::Acos);
      case Builtin::Fmod: return isDouble() ? routine() : remainder(b_, x, y);
      case Builtin::Exp: return isDouble() ? routine() : exponential(b_, Base::E, x);
      case Builtin::Exp2: return isDouble() ? routine() : exponential(b_, Base::Two, x);
      case Builtin::Log: return isDouble() ? routine() : logarithm(b_, Base::E, x);
      case Builtin::Log2: return isDouble() ? routine() : logarithm(b_, Base::Two, x);
      case Builtin::Log10: return isDouble() ? routine() : logarithm(b_, Base::Ten, x);
      case Builtin::Pow: return isDouble() ? routine() : power(b_, x, y);
      case Builtin::Tan: return isDouble() ? routine() : tan(x);
      case Builtin::Sinh:
      case Builtin::Cosh:
      case Builtin::Tanh:
      case Builtin::Asinh:
      case Builtin::Acosh:
      case Builtin::Atanh:
      case Builtin::LGamma:
      case Builtin::Rint:
      case Builtin::LRound:
      case Builtin::SignBit:
      case Builtin::Erf:
      case Builtin::Erfc:
      case Builtin::Log1p:
      case Builtin::Expm1:
      case Builtin::Cbrt:
      case Builtin::Hypot:
      case Builtin::Ldexp:
      case Builtin::Significand:
      case Builtin::Exponent:
      case Builtin::Fraction:
      case Builtin::Atan:
      case Builtin::Atan2: return routine();

      case Builtin::SyncGroup: b_.op(Op::Barrier); return {};
      case Builtin::AtomicAdd:
      case Builtin::AtomicSub:
      case Builtin::AtomicMin:
      case Builtin::AtomicMax:
      case Builtin::AtomicAnd:
      case Builtin::AtomicOr:
      case Builtin::AtomicXor:
      case Builtin::AtomicExch:
      case Builtin::AtomicCAS:
      case Builtin::InstanceInGroup:
      case Builtin::Instance: break;
    }
    BRCC_UNREACHABLE("an intrinsic that only computes");
  }

private:
  bool isDouble() const { return scalar_ == Scalar::Double; }
  Values splat(double value) { return Values(arguments_[0].size(), constantOf(b_, scalar_, value)); }
  Values compute(Operator op, const Values& x, const Values& y = {}) { return apply(b_, op, scalar_, x, y); }
  Values scaled(const Values& x, double factor) { return b_.map(Op::FMul, x, splat(factor)); }

  /// The intrinsic as math.br has it.
  Values routine() { return routine(call_.builtin, arguments_); }
  Values routine(Builtin builtin, std::span<const Values> arguments) {
    return callRoutine_(fmt::format("{}_{}", info(builtin).name, nameOf(scalar_)), arguments);
  }
  bool lacksWide() const { return isDouble() && !b_.hasWideOperations; }
  /// IL has the operation for floats alone.
  Values onFloats(Op op) { return isDouble() ? routine() : b_.map(op, arguments_[0]); }

  /// The formulas of `--fast-math`, which are those of AMD's compiler. Nothing where it changes nothing.
  std::optional<Values> approximation(const Values& x, const Values& y) {
    using std::numbers::ln10, std::numbers::ln2, std::numbers::log2e;
    if (call_.builtin == Builtin::Round) return floor(b_.map(Op::FAdd, x, splat(0.5)));
    if (scalar_ != Scalar::Float) return std::nullopt;
    switch (call_.builtin) {
      case Builtin::Fmod: return b_.map(Op::FSub, x, b_.map(Op::FMul, y, b_.map(Op::Trunc, b_.map(Op::FDiv, x, y))));
      case Builtin::Exp: return b_.map(Op::Exp2, scaled(x, log2e));
      case Builtin::Exp2: return b_.map(Op::Exp2, x);
      case Builtin::Log: return scaled(b_.map(Op::Log2, x), ln2);
      case Builtin::Log2: return b_.map(Op::Log2, x);
      case Builtin::Log10: return scaled(b_.map(Op::Log2, x), ln2 / ln10);
      case Builtin::Pow: return approximatePower(x, y);
      default: return std::nullopt;
    }
  }

  /// Ties go up, as AMD's manual has it. Adding a half could round a number that is no tie up to the next whole one.
  /// Adding the number just below a half does that only to the ties, and to all of them but -0.5.
  Values round(const Values& x) {
    const Values whole = floor(b_.map(Op::FAdd, x, splat(isDouble() ? 0.5 - 0x1p-54 : 0.5 - 0x1p-25)));
    return b_.map(Op::Select, b_.map(Op::FEq, x, splat(-0.5)), splat(0), whole);
  }

  Values tan(const Values& x) {
    const Values sine = b_.map(Op::Sin, x);
    return b_.map(Op::FDiv, sine, b_.map(Op::Cos, x));
  }

  Values abs(const Values& x) {
    if (isReal(scalar_)) return b_.map(Op::FAbs, x);
    if (scalar_ == Scalar::LongLong) return max(x, compute(Operator::Negate, x));
    return isSigned(scalar_) ? b_.map(Op::SMax, x, b_.map(Op::ISub, splat(0), x)) : x;
  }
  Values min(const Values& x, const Values& y) {
    if (lacksWide()) return routine(Builtin::Min, std::array{x, y});
    if (isLong(scalar_)) return b_.map(Op::Select, compute(Operator::Less, y, x), y, x);
    return b_.map(isReal(scalar_) ? Op::FMin : isSigned(scalar_) ? Op::SMin : Op::UMin, x, y);
  }
  Values max(const Values& x, const Values& y) {
    if (lacksWide()) return routine(Builtin::Max, std::array{x, y});
    if (isLong(scalar_)) return b_.map(Op::Select, compute(Operator::Less, x, y), y, x);
    return b_.map(isReal(scalar_) ? Op::FMax : isSigned(scalar_) ? Op::SMax : Op::UMax, x, y);
  }
  Values floor(const Values& x) { return isDouble() ? routine(Builtin::Floor, std::array{x}) : b_.map(Op::Floor, x); }
  Values sqrt(const Values& x) { return lacksWide() ? routine(Builtin::Sqrt, std::array{x}) : b_.map(Op::Sqrt, x); }
  Values length(const Values& x) { return sqrt(dot(x, x)); }

  Values multiply(const Values& x, const Values& y) {
    return call_.zeroWins ? b_.map(Op::FMulZero, x, y) : apply(b_, Operator::Multiply, scalar_, x, y);
  }

  /// The old GPUs multiplied by the reciprocal length, which leaves a zero vector as it is.
  Values normalize(const Values& x) {
    Values quotient = b_.map(Op::FDiv, x, length(x));
    return call_.zeroWins ? b_.map(Op::Select, b_.map(Op::FEq, x, splat(0)), splat(0), quotient) : quotient;
  }

  /// The lowest byte first.
  Values unpackBytes(const Values& word) {
    const Values shifted = b_.map(Op::UShr, word, {b_.i32(0), b_.i32(8), b_.i32(16), b_.i32(24)});
    const Values bytes = b_.map(Op::And, shifted, {b_.i32(0xFF)});
    return b_.map(Op::FDiv, b_.map(Op::SToF, bytes), {b_.f32(255)});
  }

  Values packBytes(const Values& x) {
    const Values fractions = b_.map(Op::FMin, b_.map(Op::FMax, x, {b_.f32(0)}), {b_.f32(1)});
    const Values rounded = b_.map(Op::FAdd, b_.map(Op::FMul, fractions, {b_.f32(255)}), {b_.f32(0.5F)});
    const Values bytes = b_.map(Op::Shl, b_.map(Op::FToS, rounded), {b_.i32(0), b_.i32(8), b_.i32(16), b_.i32(24)});
    return {b_.op(Op::AsFloat, b_.reduce(Op::Or, bytes))};
  }

  Values dot(const Values& x, const Values& y) {
    const Values products = multiply(x, y);
    Values sum{products[0]};
    for (std::size_t i = 1; i < products.size(); ++i) sum = compute(Operator::Add, sum, {products[i]});
    return sum;
  }

  Values highProduct(const Values& x, const Values& y) {
    if (isLong(scalar_)) return highProductOfLongs(b_, isSigned(scalar_), x, y);
    return b_.map(isSigned(scalar_) ? Op::SMulHigh : Op::UMulHigh, x, y);
  }

  Values popcount(const Values& x) {
    if (!isLong(scalar_)) return countOnes(b_, x);
    const Values low = countOnes(b_, b_.map(Op::LowWord, x));
    return b_.map(Op::IAdd, low, countOnes(b_, b_.map(Op::HighWord, x)));
  }

  Values clz(const Values& x) {
    if (!isLong(scalar_)) return leadingZeros(b_, x);
    const Values low = b_.map(Op::LowWord, x), high = b_.map(Op::HighWord, x);
    const Values isSmall = b_.map(Op::IEq, high, {b_.i32(0)});
    const Values inWord = leadingZeros(b_, b_.map(Op::Select, isSmall, low, high));
    return b_.map(Op::IAdd, inWord, b_.map(Op::And, b_.map(Op::Mask, isSmall), {b_.i32(32)}));
  }

  Values ctz(const Values& x) {
    const Values lowered = compute(Operator::Subtract, x, splat(1));
    const Values trailing = compute(Operator::BitAnd, lowered, compute(Operator::Complement, x));
    return b_.map(Op::ISub, {b_.i32(bitsOf(scalar_))}, clz(trailing));
  }

  /// A shift takes its count modulo the width.
  Values rotate(const Values& x, const Values& count) {
    const Values raised = compute(Operator::ShiftLeft, x, count);
    const Scalar unsignedType = isLong(scalar_) ? Scalar::ULongLong : Scalar::UInt;
    const Values lowered = apply(b_, Operator::ShiftRight, unsignedType, x, compute(Operator::Negate, count));
    return compute(Operator::BitOr, raised, lowered);
  }

  Values copySign(const Values& magnitude, const Values& sign) {
    const Values signs = b_.map(Op::And, b_.map(isDouble() ? Op::HighWord : Op::AsInt, sign), {b_.i32(0x80000000)});
    const Values top = b_.map(Op::Or, b_.map(isDouble() ? Op::HighWord : Op::AsInt, abs(magnitude)), signs);
    return isDouble() ? b_.map(Op::MakeDouble, b_.map(Op::LowWord, magnitude), top) : b_.map(Op::AsFloat, top);
  }

  Values smoothStep(const Values& low, const Values& high, const Values& x) {
    const Values rise = b_.map(Op::FSub, x, low);
    const Values t = min(max(b_.map(Op::FDiv, rise, b_.map(Op::FSub, high, low)), splat(0)), splat(1));
    const Values square = b_.map(Op::FMul, t, t);
    return b_.map(Op::FMul, square, b_.map(Op::FSub, splat(3), scaled(t, 2)));
  }

  Values sign(const Values& x) {
    const Values otherwise = b_.map(Op::Select, apply(b_, Operator::Less, scalar_, x, splat(0)), splat(-1), splat(0));
    return b_.map(Op::Select, apply(b_, Operator::Greater, scalar_, x, splat(0)), splat(1), otherwise);
  }

  Values cross(const Values& x, const Values& y) {
    const Values first = multiply({x[1], x[2], x[0]}, {y[2], y[0], y[1]});
    return b_.map(Op::FSub, first, multiply({x[2], x[0], x[1]}, {y[1], y[2], y[0]}));
  }

  /// Those for which plain arithmetic is within 2 ulp, and exact wherever the result can be. `--fast-math` takes more.
  std::optional<Values> literalPower(const Values& x, const Values& y) {
    constexpr int largestExact = 4, largestQuick = 16;
    const double infinity = std::numeric_limits<double>::infinity();
    if (y == splat(0.5)) return b_.map(Op::Select, b_.map(Op::FEq, x, splat(-infinity)), splat(infinity), abs(sqrt(x)));
    const int largest = call_.isApproximate ? largestQuick : largestExact;
    for (int exponent = call_.isApproximate ? -largest : -1; exponent <= largest; ++exponent) {
      if (exponent == 0 || y != splat(exponent)) continue;
      const Values product = wholePower(x, std::abs(exponent));
      return exponent > 0 ? product : b_.map(Op::FDiv, splat(1), product);
    }
    return std::nullopt;
  }

  Values wholePower(const Values& x, int exponent) {
    if (exponent == 1) return x;
    const Values root = wholePower(x, exponent / 2), square = b_.map(Op::FMul, root, root);
    return exponent % 2 == 0 ? square : b_.map(Op::FMul, square, x);
  }

  /// As in C, a negative base is fine with a whole exponent, and anything to the power 0 is 1.
  Values approximatePower(const Values& x, const Values& y) {
    const Values magnitude = b_.map(Op::FAbs, x);
    const Values isZeroth = b_.map(Op::FEq, y, splat(0));
    const Values isOne = b_.map(Op::Or, isZeroth, b_.map(Op::FEq, magnitude, splat(1)));
    const Values power =
        b_.map(Op::Select, isOne, splat(1), b_.map(Op::Exp2, b_.map(Op::FMul, y, b_.map(Op::Log2, magnitude))));

    const Values half = scaled(y, 0.5);
    const Values parity = b_.map(Op::Select, b_.map(Op::FEq, b_.map(Op::Floor, half), half), splat(1), splat(-1));
    const Values isWhole = b_.map(Op::FEq, b_.map(Op::Floor, y), y);
    const Values sign = b_.map(Op::Select, isWhole, parity, splat(std::numeric_limits<double>::quiet_NaN()));
    return b_.map(Op::FMul, power, b_.map(Op::Select, b_.map(Op::FLt, x, splat(0)), sign, splat(1)));
  }

  VectorBuilder& b_;
  const sema::Expr& call_;
  Scalar scalar_;
  std::span<const Values> arguments_;
  const RoutineCaller& callRoutine_;
};

}  // namespace

Values lowerBuiltin(VectorBuilder& builder, const sema::Expr& call, std::span<const Values> arguments,
                    const RoutineCaller& callRoutine) {
  return Intrinsics(builder, call, arguments, callRoutine).run();
}

}  // namespace brcc::lower
