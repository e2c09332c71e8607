#include "core/opt/fold.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

// An operation that is not listed here is left to run, which is always right.
namespace brcc::opt {
namespace {

using ir::Op;
using Bits = std::optional<std::uint64_t>;

std::uint64_t bitsOf(float value) { return std::bit_cast<std::uint32_t>(value); }
std::uint64_t bitsOf(double value) { return std::bit_cast<std::uint64_t>(value); }

template <class Integer>
std::uint32_t saturate(double value) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(value) ? 0 : static_cast<Integer>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

template <class Float>
Float extreme(Float a, Float b, bool wantsLeast) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  const bool aIsLess = a < b || (a == b && std::signbit(a));
  return aIsLess == wantsLeast ? a : b;
}

Bits foldInteger(Op op, std::uint32_t a, std::uint32_t b) {
  const auto signedA = static_cast<std::int32_t>(a);
  const auto signedB = static_cast<std::int32_t>(b);
  switch (op) {
    case Op::IAdd: return a + b;
    case Op::ISub: return a - b;
    case Op::IMul: return static_cast<std::uint32_t>(std::uint64_t{a} * b);
    case Op::SMulHigh: return static_cast<std::uint32_t>((std::int64_t{signedA} * signedB) >> 32);
    case Op::UMulHigh: return (std::uint64_t{a} * b) >> 32;
    case Op::UDiv: return b == 0 ? ~0U : a / b;
    case Op::URem: return b == 0 ? ~0U : a % b;
    case Op::LimitIndex:
    case Op::SMin: return signedA < signedB ? a : b;
    case Op::SMax: return signedA < signedB ? b : a;
    case Op::UMin: return std::min(a, b);
    case Op::UMax: return std::max(a, b);
    case Op::Shl: return a << (b & 31);
    case Op::SShr: return static_cast<std::uint32_t>(signedA >> (b & 31));
    case Op::UShr: return a >> (b & 31);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Not: return ~a;
    case Op::CountOnes: return std::popcount(a);
    case Op::LeadingZeros: return std::countl_zero(a);
    case Op::IEq: return a == b;
    case Op::INe: return a != b;
    case Op::SLt: return signedA < signedB;
    case Op::SGe: return signedA >= signedB;
    case Op::ULt: return a < b;
    case Op::UGe: return a >= b;
    case Op::SToF: return bitsOf(static_cast<float>(signedA));
    case Op::UToF: return bitsOf(static_cast<float>(a));
    case Op::Mask: return 0U - a;
    case Op::AsFloat: return a;
    case Op::MakeDouble:
    case Op::MakeLong: return std::uint64_t{b} << 32 | a;
    default: return std::nullopt;
  }
}

template <class Float>
Bits foldFloat(Op op, Float a, Float b, Float c) {
  switch (op) {
    case Op::FEq: return a == b;
    case Op::FNe: return a != b;
    case Op::FLt: return a < b;
    case Op::FGe: return a >= b;
    case Op::FAdd: return bitsOf(a + b);
    case Op::FSub: return bitsOf(a - b);
    case Op::FMul: return bitsOf(a * b);
    case Op::FMulZero: return bitsOf(a == 0 || b == 0 ? 0 : a * b);
    case Op::FDiv: return bitsOf(a / b);
    case Op::FMad:
    case Op::Fma: return bitsOf(std::fma(a, b, c));
    case Op::FNeg: return bitsOf(-a);
    case Op::FAbs: return bitsOf(std::abs(a));
    case Op::FMin: return bitsOf(extreme(a, b, true));
    case Op::FMax: return bitsOf(extreme(a, b, false));
    case Op::Floor: return bitsOf(std::floor(a));
    case Op::Ceil: return bitsOf(std::ceil(a));
    case Op::Trunc: return bitsOf(std::trunc(a));
    case Op::RoundEven: return bitsOf(std::nearbyint(a));
    case Op::Sqrt: return bitsOf(std::sqrt(a));
    case Op::FToS: return saturate<std::int32_t>(a);
    case Op::FToU: return saturate<std::uint32_t>(a);
    case Op::Widen: return bitsOf(static_cast<double>(a));
    case Op::Narrow: return bitsOf(static_cast<float>(a));
    case Op::AsInt:
    case Op::LowWord: return static_cast<std::uint32_t>(bitsOf(a));
    case Op::HighWord: return bitsOf(a) >> 32;
    default: return std::nullopt;
  }
}

Bits foldLong(Op op, std::uint64_t a, std::uint64_t b) {
  switch (op) {
    case Op::LongAdd: return a + b;
    case Op::LongSub: return a - b;
    case Op::LongMul: return a * b;
    case Op::LongAnd: return a & b;
    case Op::LongOr: return a | b;
    case Op::LongXor: return a ^ b;
    case Op::LongShl: return a << b % 64;
    case Op::LongSShr: return static_cast<std::int64_t>(a) >> b % 64;
    case Op::LongUShr: return a >> b % 64;
    case Op::LowWord: return static_cast<std::uint32_t>(a);
    case Op::HighWord: return a >> 32;
    default: return std::nullopt;
  }
}

}  // namespace

Bits fold(Op op, ir::Type type, std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  const auto lowA = static_cast<std::uint32_t>(a);
  const auto lowB = static_cast<std::uint32_t>(b);
  switch (type) {
    case ir::Type::F32:
      return foldFloat(op, std::bit_cast<float>(lowA), std::bit_cast<float>(lowB),
                       std::bit_cast<float>(static_cast<std::uint32_t>(c)));
    case ir::Type::F64:
      return foldFloat(op, std::bit_cast<double>(a), std::bit_cast<double>(b), std::bit_cast<double>(c));
    case ir::Type::Bool: return op == Op::Not ? a ^ 1 : foldInteger(op, lowA, lowB);
    case ir::Type::I32: return foldInteger(op, lowA, lowB);
    case ir::Type::I64: return foldLong(op, a, b);
    case ir::Type::Void: break;
  }
  return std::nullopt;
}

ir::Value foldToConstant(ir::Function& f, const ir::Inst& inst) {
  const auto isConstant = [&](ir::Value operand) { return f.isConstant(operand); };
  if (inst.operands().empty() || !std::ranges::all_of(inst.operands(), isConstant)) return ir::noValue;
  const ir::Inst& first = f[inst.args[0]];
  const auto bits = fold(inst.op, first.type, first.imm, f[inst.args[1]].imm, f[inst.args[2]].imm);
  return bits ? f.constant(inst.type, *bits) : ir::noValue;
}

}  // namespace brcc::opt
