#include "runtime/lift/analyses/launch_ranges.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace brcc::lift {
namespace {

using namespace ir;

/// Below this, a float that is rounded stays between the whole numbers around it.
constexpr std::int64_t largestFloat = 1 << 23;

bool isSmall(Range range) { return range.isWithin(-largestFloat, largestFloat); }

LaunchRanges::Bounds ofWord(std::uint32_t word, Type type) {
  if (type != Type::F32) return {isWide(type) ? Range() : Range::exactly(static_cast<std::int32_t>(word))};
  const auto real = std::bit_cast<float>(word);
  if (!(std::abs(real) < largestFloat)) return {};
  return {.range = {std::lround(std::floor(real)), std::lround(std::ceil(real))}, .isWhole = real == std::floor(real)};
}

bool onlyRounds(Op op) { return op == Op::SToF || op == Op::FToS || (op >= Op::Floor && op <= Op::RoundEven); }

}  // namespace

LaunchRanges::LaunchRanges(const Code& code, std::span<const Value> wanted, std::vector<Range> fetched)
    : f_(code.function), fetched_(std::move(fetched)) {
  findCounters(Function::entry);
  std::vector<bool> isNeeded(f_.insts.size());
  // Depth first, with a stack of its own, since a chain of operands can be as long as the function.
  std::vector<std::pair<Value, bool>> work;
  for (const Value value : wanted) work.emplace_back(value, false);
  while (!work.empty()) {
    const auto [value, hasOperands] = work.back();
    work.pop_back();
    if (hasOperands) needed_.push_back(value);
    if (hasOperands || isNeeded[value]) continue;
    isNeeded[value] = true;
    work.emplace_back(value, true);
    if (const auto counter = counters_.find(value); counter != counters_.end()) {
      for (const Value part : {counter->second.start, counter->second.loop.bound, counter->second.loop.step})
        work.emplace_back(part, false);
    }
    if (!has(f_[value].op, Costly) || f_[value].op == Op::UDiv || f_[value].op == Op::URem)
      for (const Value operand : f_[value].operands()) work.emplace_back(operand, false);
    if (f_[value].op != Op::Parameter) continue;
    parameters_.push_back(code.parameters[f_[value].imm]);
    f_[value].imm = parameters_.size() - 1;
  }
}

void LaunchRanges::findCounters(BlockId block) {
  std::map<Variable, Value> starts;
  for (const Value value : f_.blocks[block]) {
    const Inst& inst = f_[value];
    if (inst.op == Op::Set) starts[inst.imm] = inst.args[0];
    if (inst.blockCount() == 0) continue;
    const std::optional<CountedLoop> loop = inst.op == Op::Loop ? countedLoopOf(f_, inst.imm) : std::nullopt;
    if (loop && loop->isTestedFirst && starts.contains(f_[loop->counter].imm))
      counters_.emplace(loop->counter, Counter{*loop, starts[f_[loop->counter].imm]});
    for (unsigned i = 0; i < inst.blockCount(); ++i) findCounters(inst.imm + i);
    starts.clear();
  }
}

std::vector<std::uint32_t> LaunchRanges::parameterValues(
    const std::function<std::uint32_t(const Parameter&)>& valueOf) const {
  std::vector<std::uint32_t> values;
  // With room for a box, which makes them the key of a `LaunchMemo`.
  values.reserve(parameters_.size() + sizeof(Box) / sizeof(std::uint32_t));
  std::ranges::transform(parameters_, std::back_inserter(values), valueOf);
  return values;
}

/// The values for which the body runs. If it never does, any range will do that is not empty.
LaunchRanges::Bounds LaunchRanges::ofCounter(const Counter& counter, std::span<const Bounds> known) const {
  const CountedLoop& loop = counter.loop;
  const Bounds &start = known[counter.start], &bound = known[loop.bound];
  const Range step = known[loop.step].range;
  const bool isOrdered = !loop.isUnsigned || (start.range.isNatural() && bound.range.isNatural());
  if (!step.isNatural() || !isOrdered || bound.range.most + step.most > Range().most) return {};
  const bool isReal = f_[loop.counter].type != Type::I32;
  if (isReal && !(isSmall(start.range) && isSmall(bound.range))) return {};
  const auto between = [&](Range first, Range end) {
    return Range{first.least, std::max(first.least, end.most - (loop.includesBound || isReal ? 0 : 1))};
  };
  return {between(start.range, bound.range),
          between(start.distance, bound.distance),
          {},
          start.isWhole && known[loop.step].isWhole};
}

LaunchRanges::Bounds LaunchRanges::ofOperation(const Inst& inst, std::span<const Bounds> known) const {
  const Bounds &a = known[inst.args[0]], &b = known[inst.args[1]], &c = known[inst.args[2]];
  const Type operands = f_[inst.args[0]].type;
  if (inst.op == Op::Select) {
    const Bounds &first = a.range == Range::exactly(0) ? c : b, &second = a.range.isExact() ? first : c;
    return {
        hull(first.range, second.range), hull(first.distance, second.distance), {}, first.isWhole && second.isWhole};
  }
  if (inst.op == Op::AsFloat && a.range.isExact()) return ofWord(a.range.least, Type::F32);
  if (inst.op == Op::Not && operands == Type::Bool) return {combine(Op::ISub, Range::exactly(1), a.range)};
  const bool keepsWholeNumber = inst.op == Op::ToIndex ? a.range.isWithin(0, b.range.least)
                                                       : inst.op == Op::FToS && onIntegers(f_[inst.args[0]].op);
  if (keepsWholeNumber && a.isWhole) return {a.range, a.distance, {Outcome::First}};
  if (inst.op == Op::ToIndex && b.range.isNatural()) return {{0, b.range.most}};
  if (isWide(operands) || (operands == Type::F32 && !isSmall(a.range))) return {};
  if (onlyRounds(inst.op)) return isSmall(a.range) ? Bounds{a.range, a.distance, {}, true} : Bounds();
  if (inst.op == Op::FNeg) return {.range = combine(Op::ISub, Range::exactly(0), a.range), .isWhole = a.isWhole};
  const std::optional<Op> op = operands == Type::F32 ? onIntegers(inst.op) : inst.op;
  if (!op || inst.operands().size() != 2 || !has(inst.op, Pure) || (operands == Type::F32 && !isSmall(b.range)))
    return {};

  Bounds result{.range = combine(*op, a.range, b.range), .isWhole = a.isWhole && b.isWhole};
  if (operands == Type::F32 && !isSmall(result.range)) return {};
  if (operands == Type::I32) result.outcome = outcomeOf(*op, a.range, b.range);
  // Of two that are equal, a constant tells more.
  if (*op == Op::SMin && result.outcome.isOperand() && a.range == b.range && f_.isConstant(inst.args[1]))
    result.outcome = {Outcome::Second};
  // A distance is lost where the value may wrap around.
  if (result.range == Range()) return result;
  if (result.outcome.isOperand()) {
    const Bounds& chosen = result.outcome.kind == Outcome::First ? a : b;
    result.distance =
        combine(Op::ISub, chosen.distance, combine(Op::IMul, b.range, Range::exactly(result.outcome.number)));
  } else if (*op == Op::IAdd || *op == Op::ISub) {
    result.distance = combine(*op, a.distance, b.range);
    if (*op == Op::IAdd) result.distance = intersection(result.distance, combine(*op, b.distance, a.range));
  } else if (*op == Op::Xor && a.range.isNatural() && b.range.isNatural()) {
    // It moves either operand by no more than the other.
    result.distance = intersection(combine(Op::IAdd, a.distance, {-b.range.most, b.range.most}),
                                   combine(Op::IAdd, b.distance, {-a.range.most, a.range.most}));
  } else if (*op == Op::SMin || *op == Op::SMax || (*op == Op::UMin && a.range.isNatural() && b.range.isNatural())) {
    result.distance = combine(*op == Op::SMax ? Op::SMax : Op::SMin, a.distance, b.distance);
  }
  return result;
}

std::vector<LaunchRanges::Bounds> LaunchRanges::over(const Box& box, std::span<const std::uint32_t> parameterValues,
                                                     unsigned axis) const {
  const auto along = [&](unsigned which) {
    return Range{box.offset[which], static_cast<std::int64_t>(box.end(which)) - 1};
  };
  std::vector<Bounds> known(f_.insts.size());
  for (const Value value : needed_) {
    const Inst& inst = f_[value];
    Bounds& bounds = known[value];
    switch (inst.op) {
      case Op::Const: bounds = ofWord(inst.imm, inst.type); break;
      case Op::Parameter: bounds = ofWord(parameterValues[inst.imm], Type::I32); break;
      case Op::Pixel: bounds = {along(inst.lane), inst.lane == axis ? Range::exactly(0) : Range()}; break;
      case Op::ThreadInGroup:
      case Op::Group: bounds.range = along(inst.op == Op::Group ? 1 : 0); break;
      case Op::Fetch:
      case Op::Load: bounds.range = fetched_[inst.imm]; break;
      case Op::Get: bounds = counters_.contains(value) ? ofCounter(counters_.at(value), known) : Bounds(); break;
      default: bounds = ofOperation(inst, known);
    }
    if (inst.type == Type::Bool) bounds.range = intersection(bounds.range, {0, 1});
    // The test of a counter sees one value more than the body does.
    const auto isTestedHere = [&](Value operand) {
      return counters_.contains(operand) && counters_.at(operand).loop.test == value;
    };
    if (inst.type == Type::Bool && std::ranges::any_of(inst.operands(), isTestedHere)) bounds = {{0, 1}};
    bounds.distance = intersection(bounds.distance, combine(Op::ISub, bounds.range, along(axis)));
  }
  return known;
}

}  // namespace brcc::lift
