#include "runtime/lift/analyses/ranges.h"

#include <algorithm>
#include <bit>

#include "core/ir/editor.h"
#include "core/opt/fold.h"
#include "core/opt/passes.h"
#include "runtime/lift/analyses/indices.h"
#include "runtime/lift/pass_table.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Looking no deeper keeps each query cheap.
constexpr unsigned maxDepth = 7;

Range unlessWrapped(std::int64_t least, std::int64_t most) {
  return Range{least, most}.isWithin(Range{}.least, Range{}.most) ? Range{least, most} : Range{};
}

Range rangeOfParameter(const Code& code, Parameter::Kind kind) {
  using enum Parameter::Kind;
  if (kind == InputSize) return {1, code.largestSide};
  if (kind == BoxStart || kind == LoopStart) return {0, code.largestSide - 1};
  const bool mayBeNegative = kind == ConstantWord || kind == Derived || (kind >= InputStride && kind <= OutputFirst);
  return mayBeNegative ? Range{} : Range{.least = 0};
}

Range rangeAt(const Code& code, Value value, unsigned depth) {
  const Inst& inst = code.function[value];
  const auto of = [&](unsigned i) { return rangeAt(code, inst.args[i], depth + 1); };
  switch (inst.op) {
    case Op::Const: return {static_cast<std::int32_t>(inst.imm), static_cast<std::int32_t>(inst.imm)};
    case Op::ToIndex: return {0, maxExtent};
    case Op::Pixel: return {0, code.largestSide - 1};
    case Op::ThreadInGroup: return {0, code.groupSize - 1};
    case Op::Group: return {0, Range{}.most / code.groupSize};
    case Op::Parameter: return rangeOfParameter(code, code.parameters[inst.imm].kind);
    case Op::Mask: return {-1, 0};
    default: break;
  }
  if (depth == maxDepth) return {};
  if (inst.op == Op::Select) return hull(of(1), of(2));
  const bool takesIntegers = inst.operands().size() == 2 && code.function[inst.args[0]].type == Type::I32;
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

std::optional<Value> decide(const Code& code, Editor& e, const Inst& inst) {
  if (comparesPositiveWithZero(code.function, inst)) return e.boolean(false);
  if (!mayBeIdle(inst.op) || code.function[inst.args[0]].type != Type::I32) return std::nullopt;
  const Outcome outcome = outcomeOf(inst.op, rangeOf(code, inst.args[0]), rangeOf(code, inst.args[1]));
  return outcome.kind != Outcome::Unknown ? std::optional(resultOf(e, inst, outcome)) : std::nullopt;
}

bool isComparison(Op op) { return op >= Op::IEq && op <= Op::UGe; }

/// A float whose `LaunchRanges::Bounds` say that it is whole.
Value asInteger(Factory& e, Value real, unsigned depth = 0) {
  const Inst inst = e.function()[real];
  if (inst.op == Op::SToF) return inst.args[0];
  const std::optional<Op> op = onIntegers(inst.op);
  if (!op || depth == maxDepth) return e.op(Op::FToS, real);
  const Value first = asInteger(e, inst.args[0], depth + 1);
  return e.op(*op, first, asInteger(e, inst.args[1], depth + 1));
}

}  // namespace

std::optional<Op> onIntegers(Op op) {
  switch (op) {
    case Op::FAdd: return Op::IAdd;
    case Op::FSub: return Op::ISub;
    case Op::FMul:
    case Op::FMulZero: return Op::IMul;
    case Op::FMin: return Op::SMin;
    case Op::FMax: return Op::SMax;
    default: return std::nullopt;
  }
}

bool mayBeIdle(Op op) { return (op >= Op::UDiv && op <= Op::UMax) || op == Op::And || isComparison(op); }

Outcome outcomeOf(Op op, Range a, Range b) {
  // An index wraps around a stream only once or twice.
  constexpr std::int64_t largestQuotient = 2;
  const auto truth = [](bool holds) { return Outcome{Outcome::Constant, holds}; };
  const bool isSigned = op == Op::SMin || op == Op::SMax || (op >= Op::IEq && op <= Op::SGe);
  if (!isSigned && !(a.isNatural() && b.isNatural())) return {};
  const bool wantsLeast = op == Op::SMin || op == Op::UMin, asksLess = op == Op::SLt || op == Op::ULt;
  switch (op) {
    case Op::SMin:
    case Op::UMin:
    case Op::SMax:
    case Op::UMax:
      if (a.most > b.least && b.most > a.least) return {};
      return {(a.most <= b.least) == wantsLeast ? Outcome::First : Outcome::Second};
    case Op::SLt:
    case Op::ULt:
    case Op::SGe:
    case Op::UGe: return a.most < b.least ? truth(asksLess) : a.least >= b.most ? truth(!asksLess) : Outcome();
    case Op::IEq:
    case Op::INe:
      if (a.isExact() && a == b) return truth(op == Op::IEq);
      return a.most < b.least || b.most < a.least ? truth(op == Op::INe) : Outcome();
    case Op::UDiv:
    case Op::URem: {
      if (b.least == 0 || a.least / b.most != a.most / b.least || a.most / b.least > largestQuotient) return {};
      return {op == Op::UDiv ? Outcome::Constant : Outcome::First, static_cast<std::uint8_t>(a.most / b.least)};
    }
    case Op::And: {
      // A mask of low bits takes a remainder too.
      const auto keepsAll = [](Range mask, Range value) {
        return mask.isExact() && std::has_single_bit<std::uint64_t>(mask.most + 1) && value.most <= mask.most;
      };
      return {keepsAll(b, a) ? Outcome::First : keepsAll(a, b) ? Outcome::Second : Outcome::Unknown};
    }
    default: return {};
  }
}

Value resultOf(Factory& e, const Inst& inst, Outcome outcome) {
  if (outcome.kind == Outcome::Constant) return e.function().constant(inst.type, outcome.number);
  if (inst.op == Op::ToIndex || inst.op == Op::FToS) return asInteger(e, inst.args[0]);
  if (outcome.number == 0) return inst.args[outcome.kind == Outcome::Second];
  // `(x + n - 1) % n` becomes `x - 1`, so that neighbouring threads are seen to read the same elements.
  Sum rest(e.function(), inst.args[0]);
  if (const auto divisor = std::ranges::find(rest.terms, inst.args[1]);
      outcome.number == 1 && divisor != rest.terms.end()) {
    rest.terms.erase(divisor);
    Value sum = e.i32(0);
    for (const Value term : rest.terms) sum = e.op(Op::IAdd, sum, term);
    return e.op(Op::IAdd, sum, e.i32(rest.constant));
  }
  return e.op(Op::ISub, inst.args[0], e.op(Op::IMul, inst.args[1], e.i32(outcome.number)));
}

Range combine(Op op, Range a, Range b) {
  const Outcome outcome = outcomeOf(op, a, b);
  if (outcome.kind == Outcome::Constant) return Range::exactly(outcome.number);
  if (outcome.kind == Outcome::Second) return b;
  if (outcome.kind == Outcome::First)
    return {std::max(a.least - outcome.number * b.most, std::min<std::int64_t>(a.least, 0)),
            a.most - outcome.number * b.least};
  if (isComparison(op)) return {0, 1};
  if (a.isExact() && b.isExact()) {
    const auto bits =
        opt::fold(op, Type::I32, static_cast<std::uint32_t>(a.least), static_cast<std::uint32_t>(b.least));
    if (bits) return Range::exactly(static_cast<std::int32_t>(*bits));
  }
  const bool isConstant = b.isExact();
  const unsigned count = b.least & 31;
  switch (op) {
    case Op::IAdd: return unlessWrapped(a.least + b.least, a.most + b.most);
    case Op::ISub: return unlessWrapped(a.least - b.most, a.most - b.least);
    case Op::IMul: {
      const auto [least, most] = std::minmax({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
      return unlessWrapped(least, most);
    }
    case Op::UMulHigh: {
      // As in a division by a constant.
      const std::int64_t factor = static_cast<std::uint32_t>(b.least);
      return isConstant && a.isNatural() ? Range{a.least * factor >> 32, a.most * factor >> 32} : Range{};
    }
    case Op::SMin: return {std::min(a.least, b.least), std::min(a.most, b.most)};
    case Op::SMax: return {std::max(a.least, b.least), std::max(a.most, b.most)};
    case Op::UMin:
    case Op::And:
      if (a.isNatural() && b.isNatural()) return {0, std::min(a.most, b.most)};
      return a.isNatural() ? Range{0, a.most} : b.isNatural() ? Range{0, b.most} : Range{};
    case Op::UDiv: return a.isNatural() && b.least > 0 ? Range{a.least / b.most, a.most / b.least} : Range{};
    case Op::URem: return b.least > 0 ? Range{0, b.most - 1} : Range{};
    case Op::Or:
    case Op::Xor:
      if (!a.isNatural() || !b.isNatural()) return {};
      return {op == Op::Or ? std::max(a.least, b.least) : 0,
              static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(std::max(a.most, b.most) + 1) - 1)};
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

Range rangeOf(device::Channel channel) {
  switch (channel) {
    case device::Channel::Int8: return {INT8_MIN, INT8_MAX};
    case device::Channel::UInt8: return {0, UINT8_MAX};
    case device::Channel::Int16: return {INT16_MIN, INT16_MAX};
    case device::Channel::UInt16: return {0, UINT16_MAX};
    default: return {};
  }
}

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
