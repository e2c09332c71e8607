#include "runtime/engines/gpu/source/expressions.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "core/support/assert.h"
#include "runtime/lift/kernel.h"

namespace brcc::gpu {
namespace {

using namespace ir;

/// Since Hopper, NVIDIA's assembler joins two signed minima or maxima into one instruction, and drops the negation of
/// an operand as it does (pytorch/pytorch, issue 190973). Unrolling makes both negations and such pairs, so any operand
/// that could become a negation gets a zero added which no compiler knows. A clamp at 0 is spared, as indices have
/// many.
bool mayLoseNegation(const Function& f, const Inst& inst, unsigned operand) {
  if ((inst.op != Op::SMin && inst.op != Op::SMax) || operand > 1) return false;
  const Inst& value = f[inst.args[operand]];
  if (inst.op == Op::SMax && f.bitsOf(inst.args[1 - operand]) == 0)
    return value.op == Op::ISub && f.bitsOf(value.args[0]) == 0;
  return value.op == Op::ISub || value.op == Op::IMul || value.op == Op::IAdd || value.op == Op::Select ||
         value.op == Op::Get;
}

/// {0}, {1} and {2} are the operands.
std::string_view patternOf(Op op) {
  switch (op) {
    case Op::IAdd:
    case Op::LongAdd:
    case Op::FAdd: return "{0} + {1}";
    case Op::ISub:
    case Op::LongSub:
    case Op::FSub: return "{0} - {1}";
    case Op::IMul:
    case Op::LongMul:
    case Op::FMul: return "{0} * {1}";
    case Op::FMulZero: return "(({0} == 0.0f) | ({1} == 0.0f)) ? 0.0f : {0} * {1}";
    case Op::FMadZero: return "(({0} == 0.0f) | ({1} == 0.0f)) & isnan(fma({0}, {1}, {2})) ? {2} : fma({0}, {1}, {2})";
    case Op::SMulHigh: return "mul_hi((int){0}, (int){1})";
    case Op::UMulHigh: return "mul_hi({0}, {1})";
    case Op::UDiv: return "{0} / max({1}, 1u) | ({1} == 0 ? ~0u : 0u)";
    case Op::URem: return "{0} % max({1}, 1u) | ({1} == 0 ? ~0u : 0u)";
    case Op::SMin: return "min((int){0}, (int){1})";
    case Op::SMax: return "max((int){0}, (int){1})";
    case Op::UMin: return "min({0}, {1})";
    case Op::UMax: return "max({0}, {1})";
    case Op::Shl: return "{0} << ({1} & 31)";
    case Op::SShr: return "(int){0} >> ({1} & 31)";
    case Op::UShr: return "{0} >> ({1} & 31)";
    case Op::LongAnd:
    case Op::And: return "{0} & {1}";
    case Op::LongOr:
    case Op::Or: return "{0} | {1}";
    case Op::LongXor:
    case Op::Xor: return "{0} ^ {1}";
    case Op::Not: return "~{0}";
    case Op::CountOnes: return "popcount({0})";
    case Op::LeadingZeros: return "clz({0})";
    case Op::IEq:
    case Op::FEq: return "{0} == {1}";
    case Op::INe:
    case Op::FNe: return "{0} != {1}";
    case Op::SLt: return "(int){0} < (int){1}";
    case Op::SGe: return "(int){0} >= (int){1}";
    case Op::ULt:
    case Op::FLt: return "{0} < {1}";
    case Op::UGe:
    case Op::FGe: return "{0} >= {1}";
    case Op::Select: return "{0} ? {1} : {2}";
    case Op::FDiv: return "{0} / {1}";
    case Op::FMad: return "fma({0}, {1}, {2})";
    case Op::FNeg: return "-({0})";
    case Op::FMin: return "{0} == {1} ? (signbit({0}) ? {0} : {1}) : {0} < {1} || isnan({1}) ? {0} : {1}";
    case Op::FMax: return "{0} == {1} ? (signbit({0}) ? {1} : {0}) : {0} > {1} || isnan({1}) ? {0} : {1}";
    case Op::RoundEven: return "rint({0})";
    case Op::SToF: return "(float)(int){0}";
    case Op::UToF:
    case Op::Narrow: return "(float){0}";
    case Op::FToS: return "isnan({0}) ? 0 : convert_int_sat({0})";
    case Op::FToU: return "isnan({0}) ? 0u : convert_uint_sat({0})";
    case Op::ToIndex: return "isnan({0}) ? 0u : min(convert_uint_sat({0}), {1})";
    case Op::Widen: return "(double){0}";
    case Op::Mask: return "{0} ? ~0u : 0u";
    case Op::AsInt: return "as_uint({0})";
    case Op::MakeDouble: return "as_double(upsample({1}, {0}))";
    case Op::MakeLong: return "upsample({1}, {0})";
    case Op::LowWord: return "(uint)as_ulong({0})";
    case Op::HighWord: return "(uint)(as_ulong({0}) >> 32)";
    case Op::LongShl: return "{0} << ({1} & 63)";
    case Op::LongSShr: return "as_long({0}) >> ({1} & 63)";
    case Op::LongUShr: return "{0} >> ({1} & 63)";
    case Op::Pow: return "pow({0}, {1})";
    case Op::FAbs: return "fabs({0})";
    case Op::Floor: return "floor({0})";
    case Op::Ceil: return "ceil({0})";
    case Op::Trunc: return "trunc({0})";
    case Op::Sqrt: return "sqrt({0})";
    case Op::Rsqrt: return "rsqrt({0})";
    case Op::Exp2: return "exp2({0})";
    case Op::Log2: return "log2({0})";
    case Op::Sin: return "sin({0})";
    case Op::Cos: return "cos({0})";
    case Op::Asin: return "asin({0})";
    case Op::Acos: return "acos({0})";
    case Op::Atan: return "atan({0})";
    case Op::Exp: return "exp({0})";
    case Op::Log: return "log({0})";
    case Op::Tan: return "tan({0})";
    case Op::AsFloat:
      return "as_float({0})";
    BRCC_CASES_BEYOND_ARITHMETIC:
      break;
  }
  BRCC_UNREACHABLE("an operation that only computes");
}

/// Where the device has a better form than the one that is right everywhere.
std::string_view patternOf(const Inst& inst, const Dialect& dialect) {
  if (inst.op == Op::Not && inst.type == Type::Bool) return "!{0}";
  if (dialect.ordersZeros && inst.op == Op::FMin) return "fmin({0}, {1})";
  if (dialect.ordersZeros && inst.op == Op::FMax) return "fmax({0}, {1})";
  if (dialect.convertsNanToZero && inst.op == Op::FToS) return "convert_int_sat({0})";
  if (dialect.convertsNanToZero && inst.op == Op::FToU) return "convert_uint_sat({0})";
  if (dialect.convertsNanToZero && inst.op == Op::ToIndex) return "min(convert_uint_sat({0}), {1})";
  return patternOf(inst.op);
}

/// Zero is told by its bits, since the host may have subnormals compare equal to it.
template <class Float>
bool hasLiteral(Float value, std::uint64_t bits) {
  return std::isnormal(value) || bits << (65 - 8 * sizeof value) == 0;
}

}  // namespace

std::string_view typeName(Type type) {
  constexpr std::array<std::string_view, 6> names{"void", "bool", "uint", "float", "double", "ulong"};
  return names[static_cast<std::size_t>(type)];
}

std::string nameOf(const Function& function, Value value) {
  const Inst& inst = function[value];
  if (inst.op != Op::Const) return fmt::format("v{}", value);
  const auto single = std::bit_cast<float>(static_cast<std::uint32_t>(inst.imm));
  const auto wide = std::bit_cast<double>(inst.imm);
  switch (inst.type) {
    case Type::Bool: return inst.imm != 0 ? "true" : "false";
    case Type::F32:
      return hasLiteral(single, inst.imm) ? fmt::format("{:#}f", single) : fmt::format("as_float({:#x}u)", inst.imm);
    case Type::F64:
      return hasLiteral(wide, inst.imm) ? fmt::format("{:#}", wide)
                                        : fmt::format("as_double((ulong){:#x}ul)", inst.imm);
    case Type::I64: return fmt::format("(ulong){:#x}ul", inst.imm);
    default: return inst.imm <= 0xFFFF ? fmt::format("{}u", inst.imm) : fmt::format("{:#x}u", inst.imm);
  }
}

std::string expressionOf(const Function& function, const Inst& inst, const Dialect& dialect) {
  const auto operand = [&](unsigned i) {
    const std::string name = nameOf(function, inst.args[i]);
    return dialect.takesPtx && mayLoseNegation(function, inst, i) ? fmt::format("({} + unknown_zero())", name) : name;
  };
  return fmt::format(fmt::runtime(patternOf(inst, dialect)), operand(0), operand(1), operand(2));
}

}  // namespace brcc::gpu
