#include "runtime/lift/passes/assumptions.h"

#include <algorithm>
#include <bit>
#include <set>

#include "runtime/lift/analyses/indices.h"
#include "runtime/lift/analyses/ranges.h"

namespace brcc::lift {
namespace {

using namespace ir;

Range exactly(std::uint32_t bits) { return {static_cast<std::int32_t>(bits), static_cast<std::int32_t>(bits)}; }
Range counting(std::int64_t first, std::int64_t count) { return {first, first + count - 1}; }
bool isExact(Range range) { return range.least == range.most; }

Range rangeOf(device::Channel channel) {
  switch (channel) {
    case device::Channel::UInt8: return counting(0, 1 << 8);
    case device::Channel::UInt16: return counting(0, 1 << 16);
    default: return {};
  }
}

}  // namespace

/// The range of each integer over all the threads of a launch, whichever paths they take.
class Assumptions::Analysis {
public:
  Analysis(const Kernel& kernel, const device::Launch& launch)
      : kernel_(kernel), f_(kernel.function), launch_(launch), ranges_(f_.insts.size()) {
    f_.walk(Function::entry, [&](Value value) {
      if (f_[value].type == Type::I32) ranges_[value] = compute(value);
    });
  }

  /// Whether all threads give it the same operands.
  bool isInvariant(Value value) const { return isExact(of(f_[value].args[0])) && isExact(of(f_[value].args[1])); }

  /// The operand of a minimum that does not vary, if one does not.
  Value limitOf(Value value) const { return f_[value].args[isExact(of(f_[value].args[1]))]; }

  Outcome outcomeOf(Value value) const {
    using enum Outcome;
    const Inst& inst = f_[value];
    if (inst.operands().size() != 2 || f_[inst.args[0]].type != Type::I32) return Unknown;
    const Range a = of(inst.args[0]), b = of(inst.args[1]);
    const bool areNatural = a.isNatural() && b.isNatural(), isBelow = areNatural && a.most < b.least;
    const Outcome smaller = a.most <= b.least ? First : b.most <= a.least ? Second : Unknown;
    switch (inst.op) {
      case Op::SMin: return smaller;
      case Op::SMax: return a.least >= b.most ? First : b.least >= a.most ? Second : Unknown;
      case Op::UMin:
        if (const auto clamp = rowClampOf(f_, value); clamp && isIdle(*clamp))
          return clamp->index == inst.args[0] ? First : Second;
        return areNatural ? smaller : Unknown;
      case Op::ULt: return isBelow ? True : Unknown;
      case Op::URem: return isBelow ? First : splitOf(value) ? Column : Unknown;
      case Op::UDiv: return isBelow ? Zero : splitOf(value) ? Row : Unknown;
      default: return Unknown;
    }
  }

  /// A dividend that is `row * divisor + column`, as the index of a pixel is when rows are the stream's own.
  struct Split {
    Value rowStart, row;
    Range column;
  };

  /// Only the first product in the sum is tried, so that every launch finds the same.
  std::optional<Split> splitOf(Value division) const {
    const Sum dividend(f_, f_[division].args[0]);
    const Range divisor = of(f_[division].args[1]);
    const auto product = std::ranges::find_if(dividend.terms, [&](Value term) { return factorOf(term).has_value(); });
    if (product == dividend.terms.end() || !isExact(divisor) || !of(f_[division].args[0]).isNatural()) return {};
    const unsigned side = *factorOf(*product);
    Split split{*product, f_[*product].args[1 - side], exactly(dividend.constant)};
    for (auto term = dividend.terms.begin(); term != dividend.terms.end(); ++term)
      if (term != product) split.column = combine(Op::IAdd, split.column, of(*term));
    const bool fits = of(f_[*product].args[side]).least == divisor.least && of(*product).isNatural() &&
                      split.column.isWithin(0, divisor.least - 1);
    return fits ? std::optional(split) : std::nullopt;
  }

private:
  Range of(Value value) const { return f_.isConstant(value) ? exactly(f_[value].imm) : ranges_[value]; }

  /// The operand of a product that is a parameter.
  std::optional<unsigned> factorOf(Value value) const {
    for (unsigned side = 0; side < 2 && f_[value].op == Op::IMul; ++side)
      if (f_[f_[value].args[side]].op == Op::Parameter) return side;
    return std::nullopt;
  }

  bool isIdle(const RowClamp& clamp) const {
    const Range index = of(clamp.index), lastRow = of(clamp.lastRow), mask = of(clamp.columnMask);
    return index.isNatural() && mask.isNatural() && isExact(mask) &&
           std::has_single_bit<std::uint64_t>(mask.most + 1) && (index.most & ~mask.most) <= lastRow.least;
  }

  Range compute(Value value) const {
    const Inst& inst = f_[value];
    const device::Rectangle& pixels = launch_.pixels;
    const Range a = of(inst.args[0]), b = of(inst.args[1]);
    const Outcome outcome = outcomeOf(value);
    if (outcome == Outcome::First || outcome == Outcome::Second) return outcome == Outcome::First ? a : b;
    if (outcome == Outcome::Column) return splitOf(value)->column;
    switch (inst.op) {
      case Op::Parameter: return exactly(valueOf(kernel_.parameters[inst.imm], launch_));
      case Op::Pixel: return inst.lane == 0 ? counting(pixels.x, pixels.width) : counting(pixels.y, pixels.height);
      case Op::ThreadInGroup: return counting(0, kernel_.groupSize);
      case Op::Group: return counting(0, launch_.groups);
      case Op::Fetch:
      case Op::Load: return rangeOf(kernel_.memories[inst.imm].format.channel);
      case Op::ToIndex: return b.isNatural() ? Range{0, b.most} : Range{};
      case Op::URem: return b.least > 0 ? counting(0, b.most) : Range{};
      case Op::UDiv: return a.isNatural() && b.least > 0 ? Range{a.least / b.most, a.most / b.least} : Range{};
      default: return has(inst.op, Pure) && inst.operands().size() == 2 ? combine(inst.op, a, b) : Range{};
    }
  }

  const Kernel& kernel_;
  const Function& f_;
  const device::Launch& launch_;
  std::vector<Range> ranges_;
};

Assumptions Assumptions::makeFor(Kernel& kernel, const device::Launch& launch) {
  Assumptions assumptions;
  assumptions.original_ = kernel;
  const Analysis analysis(assumptions.original_, launch);
  Function& f = kernel.function;
  std::set<Value> neededLimits;
  f.walk(Function::entry, [&](Value value) {
    const Outcome outcome = analysis.outcomeOf(value);
    if (outcome == Outcome::Unknown && f[value].op == Op::SMin) neededLimits.insert(analysis.limitOf(value));
    // The host computes what is the same for all threads anyway.
    if (outcome != Outcome::Unknown && !analysis.isInvariant(value)) assumptions.outcomes_.emplace_back(value, outcome);
  });
  // If a stencil clamps the row below but not its own, the threads of a tile no longer share their loads.
  std::erase_if(assumptions.outcomes_, [&](const auto& made) {
    return f[made.first].op == Op::SMin && neededLimits.contains(analysis.limitOf(made.first));
  });
  if (assumptions.outcomes_.empty()) return {};

  const Value zero = f.constant(Type::I32, 0), truth = f.constant(Type::Bool, 1);
  for (const auto& [value, outcome] : assumptions.outcomes_) {
    const auto [a, b, unused] = f[value].args;
    switch (outcome) {
      case Outcome::First: f[value] = copyOf(f, a); break;
      case Outcome::Second: f[value] = copyOf(f, b); break;
      case Outcome::Zero: f[value] = copyOf(f, zero); break;
      case Outcome::True: f[value] = copyOf(f, truth); break;
      case Outcome::Row: f[value] = copyOf(f, analysis.splitOf(value)->row); break;
      case Outcome::Column: f[value] = {Op::ISub, Type::I32, 0, {a, analysis.splitOf(value)->rowStart}}; break;
      case Outcome::Unknown: break;
    }
  }
  tidy(kernel, "assume");
  return assumptions;
}

std::string Assumptions::key() const {
  std::string key;
  for (const auto& [value, outcome] : outcomes_)
    key += std::to_string(value) + static_cast<char>('a' + static_cast<int>(outcome));
  return key;
}

bool Assumptions::holdFor(const device::Launch& launch) const {
  if (outcomes_.empty()) return true;
  const Analysis analysis(original_, launch);
  return std::ranges::all_of(outcomes_,
                             [&](const auto& made) { return analysis.outcomeOf(made.first) == made.second; });
}

}  // namespace brcc::lift
