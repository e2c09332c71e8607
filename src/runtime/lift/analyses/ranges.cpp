#include "runtime/lift/analyses/ranges.h"

#include <algorithm>
#include <bit>

#include "core/ir/editor.h"
#include "core/opt/passes.h"
#include "runtime/lift/pass_table.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Looking no deeper keeps each query cheap.
constexpr unsigned maxDepth = 7;

Range unlessWrapped(std::int64_t least, std::int64_t most) {
  return Range{least, most}.isWithin(Range{}.least, Range{}.most) ? Range{least, most} : Range{};
}

Range rangeOfParameter(Parameter::Kind kind) {
  using enum Parameter::Kind;
  if (kind == ConstantWord || kind == Derived) return {};
  if (kind == ConstantCoordinate) return {0, maxExtent - 1};
  if (kind == InputWidth || kind == InputHeight) return {1, maxExtent};
  return {.least = 0};
}

Range rangeAt(const Code& code, Value value, unsigned depth) {
  const Inst& inst = code.function[value];
  const auto of = [&](unsigned i) { return rangeAt(code, inst.args[i], depth + 1); };
  switch (inst.op) {
    case Op::Const: return {static_cast<std::int32_t>(inst.imm), static_cast<std::int32_t>(inst.imm)};
    case Op::ToIndex:
    case Op::Pixel: return {0, maxExtent - 1};
    case Op::ThreadInGroup: return {0, code.groupSize - 1};
    case Op::Group: return {0, Range{}.most / code.groupSize};
    case Op::Parameter: return rangeOfParameter(code.parameters[inst.imm].kind);
    case Op::Mask: return {-1, 0};
    default: break;
  }
  if (depth == maxDepth) return {};
  if (inst.op == Op::Select) {
    const Range a = of(1);
    const Range b = of(2);
    return {std::min(a.least, b.least), std::max(a.most, b.most)};
  }
  const bool takesIntegers = inst.operands().size() == 2 && code.function[inst.args[1]].type == Type::I32;
  return takesIntegers && has(inst.op, Pure) ? combine(inst.op, of(0), of(1)) : Range{};
}

unsigned zerosAt(const Function& function, Value value, unsigned depth) {
  const Inst& inst = function[value];
  const auto of = [&](unsigned i) { return zerosAt(function, inst.args[i], depth + 1); };
  if (inst.op == Op::Const) return std::countr_zero(static_cast<std::uint32_t>(inst.imm));
  if (depth == maxDepth) return 0;
  switch (inst.op) {
    case Op::IAdd:
    case Op::ISub:
    case Op::Or: return std::min(of(0), of(1));
    case Op::Select: return std::min(of(1), of(2));
    case Op::And: return std::max(of(0), of(1));
    case Op::IMul: return of(0) + of(1);
    case Op::Shl: return of(0) + function.bitsOf(inst.args[1]).value_or(0) % 32;
    default: return 0;
  }
}

/// What is known of a float that is not a NaN. The later ones say more.
enum class Sign : std::uint8_t { Unknown, NotNegative, Positive };

Sign signAt(const Function& function, Value value, unsigned depth) {
  const Inst& inst = function[value];
  if (inst.type != Type::F32 || depth == maxDepth) return Sign::Unknown;
  const auto of = [&](unsigned i) { return signAt(function, inst.args[i], depth + 1); };
  const auto ofSum = [](Sign a, Sign b) { return std::min(a, b) == Sign::Unknown ? Sign::Unknown : std::max(a, b); };
  const Sign ofProduct = inst.args[0] == inst.args[1] ? Sign::NotNegative : Sign::Unknown;
  switch (inst.op) {
    case Op::Const: {
      const auto constant = std::bit_cast<float>(static_cast<std::uint32_t>(inst.imm));
      return constant >= std::numeric_limits<float>::min() ? Sign::Positive : Sign::Unknown;
    }
    case Op::FAbs: return Sign::NotNegative;
    case Op::FMul:
    case Op::FMulZero: return ofProduct;
    case Op::FMad:
    case Op::FMadZero: return ofSum(ofProduct, of(2));
    case Op::FAdd: return ofSum(of(0), of(1));
    case Op::Sqrt: return of(0);
    default: return Sign::Unknown;
  }
}

/// IL tests each divisor for zero, and a softened distance never is.
bool comparesPositiveWithZero(const Function& function, const Inst& inst) {
  return inst.op == Op::FEq && function.bitsOf(inst.args[1]) == 0 &&
         signAt(function, inst.args[0], 0) == Sign::Positive;
}

/// Whether `a < b`, if the ranges tell.
std::optional<bool> isBelow(Range a, Range b) {
  if (a.most < b.least) return true;
  if (a.least >= b.most) return false;
  return std::nullopt;
}

std::optional<Value> decideExtreme(const Inst& inst, Range a, Range b, bool wantsLeast) {
  const auto [first, second, unused] = inst.args;
  if (a.most <= b.least) return wantsLeast ? first : second;
  if (b.most <= a.least) return wantsLeast ? second : first;
  return std::nullopt;
}

/// Whether `mask` is a constant run of low bits that holds all of `value`.
bool keepsAll(Range mask, Range value) {
  return mask.least == mask.most && std::has_single_bit<std::uint64_t>(mask.most + 1) && value.most <= mask.most;
}

std::optional<Value> decide(const Code& code, Editor& e, const Inst& inst) {
  if (comparesPositiveWithZero(code.function, inst)) return e.boolean(false);
  const auto isOneOf = [&](auto... ops) { return ((inst.op == ops) || ...); };
  const bool isMask = inst.op == Op::And && inst.type == Type::I32;
  const bool isUnsigned = isMask || isOneOf(Op::UMin, Op::UMax, Op::ULt, Op::UGe);
  if (!isUnsigned && !isOneOf(Op::SMin, Op::SMax, Op::SLt, Op::SGe)) return std::nullopt;
  const Range a = rangeOf(code, inst.args[0]);
  const Range b = rangeOf(code, inst.args[1]);
  if (isUnsigned && !(a.isNatural() && b.isNatural())) return std::nullopt;

  if (isMask) return keepsAll(b, a) ? std::optional(inst.args[0]) : std::nullopt;
  if (inst.type != Type::Bool) return decideExtreme(inst, a, b, isOneOf(Op::SMin, Op::UMin));
  const std::optional<bool> below = isBelow(a, b);
  if (!below) return std::nullopt;
  return e.boolean(isOneOf(Op::SLt, Op::ULt) ? *below : !*below);
}

}  // namespace

Range combine(Op op, Range a, Range b) {
  const bool isConstant = b.least == b.most;
  const unsigned count = b.least & 31;
  switch (op) {
    case Op::IAdd: return unlessWrapped(a.least + b.least, a.most + b.most);
    case Op::ISub: return unlessWrapped(a.least - b.most, a.most - b.least);
    case Op::IMul: {
      const auto [least, most] = std::minmax({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
      return unlessWrapped(least, most);
    }
    case Op::SMin: return {std::min(a.least, b.least), std::min(a.most, b.most)};
    case Op::SMax: return {std::max(a.least, b.least), std::max(a.most, b.most)};
    case Op::UMin:
    case Op::And:
      if (a.isNatural() && b.isNatural()) return {0, std::min(a.most, b.most)};
      return a.isNatural() ? Range{0, a.most} : b.isNatural() ? Range{0, b.most} : Range{};
    case Op::Or:
    case Op::Xor:
      if (!a.isNatural() || !b.isNatural()) return {};
      return {0, static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(std::max(a.most, b.most) + 1) - 1)};
    case Op::Shl: return isConstant ? unlessWrapped(a.least << count, a.most << count) : Range{};
    case Op::UShr:
      if (!a.isNatural()) return isConstant ? unlessWrapped(0, ~0U >> count) : Range{};
      [[fallthrough]];
    case Op::SShr:
      return isConstant ? Range{a.least >> count, a.most >> count}
                        : Range{std::min<std::int64_t>(a.least, 0), std::max<std::int64_t>(a.most, 0)};
    default: return {};
  }
}

Range rangeOf(const Code& code, Value value) { return rangeAt(code, value, 0); }

unsigned trailingZerosOf(const Function& function, Value value) { return zerosAt(function, value, 0); }

void simplifyByRanges(Code& code) {
  opt::simplify(code.function);
  verifyAfter("simplify", code.function);
  Editor editor(code.function);
  editor.rewrite([&](const Inst& inst) { return decide(code, editor, inst); });
  verifyAfter("apply-ranges", code.function);
  optimize(code.function);
}

}  // namespace brcc::lift
