#include "runtime/lift/ranges.h"

#include <algorithm>
#include <bit>

#include "core/ir/editor.h"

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
  if (kind == InputWidth || kind == InputHeight) return {1, maxExtent};
  return {.least = 0};
}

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

std::optional<Value> decide(const Code& code, Editor& e, const Inst& inst) {
  const bool isUnsigned = inst.op == Op::UMin || inst.op == Op::UMax || inst.op == Op::ULt || inst.op == Op::UGe;
  const bool isSigned = inst.op == Op::SMin || inst.op == Op::SMax || inst.op == Op::SLt || inst.op == Op::SGe;
  if (!isUnsigned && !isSigned && !(inst.op == Op::And && inst.type == Type::I32)) return std::nullopt;
  const Range a = rangeOf(code, inst.args[0]);
  const Range b = rangeOf(code, inst.args[1]);
  if (!isSigned && !(a.isNatural() && b.isNatural())) return std::nullopt;
  switch (inst.op) {
    case Op::And:
      if (b.least == b.most && std::has_single_bit<std::uint64_t>(b.most + 1) && a.most <= b.most) return inst.args[0];
      return std::nullopt;
    case Op::SLt:
    case Op::ULt:
    case Op::SGe:
    case Op::UGe:
      if (a.most >= b.least && a.least < b.most) return std::nullopt;
      return e.boolean((a.most < b.least) == (inst.op == Op::SLt || inst.op == Op::ULt));
    default:
      if (a.most > b.least && b.most > a.least) return std::nullopt;
      return inst.args[(a.most <= b.least) == (inst.op == Op::SMin || inst.op == Op::UMin) ? 0 : 1];
  }
}

}  // namespace

Range rangeOf(const Code& code, Value value) { return rangeAt(code, value, 0); }

unsigned trailingZerosOf(const Function& function, Value value) { return zerosAt(function, value, 0); }

void applyRanges(Code& code) {
  Editor editor(code.function);
  editor.rewrite([&](const Inst& inst) { return decide(code, editor, inst); });
}

}  // namespace brcc::lift
