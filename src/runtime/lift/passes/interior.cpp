#include "runtime/lift/passes/interior.h"

#include <algorithm>
#include <set>

#include "core/ir/copier.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// What lies further away is no neighbour.
constexpr std::uint32_t widestBorder = 32;

/// A launch over a part of its outputs has the interior of the whole, so that the parts share one analysis.
Box wholeOf(const OrderedLaunch& launch, std::uint32_t groupSize) {
  return groupSize != 0 ? Box::rectangle(0, 0, groupSize, launch.groups) : launch.wholeLoops;
}

Box middleOf(Box box, Interior::Border kind) {
  const bool isAllAround = kind == Interior::Border::AllAround;
  for (unsigned loop = 0; loop < (isAllAround ? maxRank : kind != Interior::Border::None); ++loop) {
    const std::uint32_t border = std::min(box.size[loop] / 4, widestBorder);
    box.offset[loop] += border;
    box.size[loop] -= 2 * border;
  }
  return box;
}

Range fetchedRange(const Memory& memory) {
  // An index beyond a table gives 0.
  Range range = memory.table.empty() ? rangeOf(memory.format.channel) : Range::exactly(0);
  for (const device::ConstantSlot& slot : memory.table)
    for (const std::uint32_t word : slot) range = hull(range, Range::exactly(static_cast<std::int32_t>(word)));
  return range;
}

std::vector<Range> fetchedRanges(const Kernel& kernel) {
  std::vector<Range> ranges(kernel.memories.size());
  std::ranges::transform(kernel.memories, ranges.begin(), fetchedRange);
  return ranges;
}

std::vector<std::uint32_t> valuesFor(const LaunchRanges& ranges, const OrderedLaunch& launch) {
  return ranges.parameterValues([&](const Parameter& parameter) { return valueOf(parameter, launch); });
}

/// Whether it keeps a constant, such as the 3 of `rows[i][3]`, inside a stream.
bool clampsConstant(const Kernel& kernel, const Inst& inst) {
  const Function& f = kernel.function;
  if (inst.op != Op::SMin || std::ranges::none_of(inst.operands(), [&](Value arg) { return f.isConstant(arg); }))
    return false;
  const Inst& last = f[inst.args[f.isConstant(inst.args[0])]];
  const Inst& size = f[last.op == Op::IAdd || last.op == Op::ISub ? last.args[0] : inst.args[0]];
  return size.op == Op::Parameter && kernel.parameters[size.imm].kind == Parameter::Kind::InputSize;
}

/// Without those that are the same for all threads, which cost nothing. But a divisor stays, since the `n` in
/// `(x + n - 1) % n` cancels only once it is known to be its own magnitude. So does the clamp of a
/// constant, which hides that a thread reads consecutive elements.
std::map<Value, Outcome> outcomesIn(const Kernel& kernel, std::span<const Value> values,
                                    const std::vector<LaunchRanges::Bounds>& bounds) {
  const Function& f = kernel.function;
  const auto isExact = [&](Value value) { return bounds[value].range.isExact(); };
  const auto limitOf = [&](Value minimum) { return f[minimum].args[isExact(f[minimum].args[1])]; };
  std::set<Value> neededLimits;
  for (const Value value : values)
    if (f[value].op == Op::SMin && bounds[value].outcome.kind == Outcome::Unknown) neededLimits.insert(limitOf(value));
  std::map<Value, Outcome> outcomes;
  for (const Value value : values) {
    // If a stencil clamps the row below but not its own, the threads of a GPU's tile no longer share their loads.
    if (f[value].op == Op::SMin && neededLimits.contains(limitOf(value))) continue;
    const bool isFree = std::ranges::all_of(f[value].operands(), isExact) && !clampsConstant(kernel, f[value]);
    if (bounds[value].outcome.kind != Outcome::Unknown && !isFree) outcomes.emplace(value, bounds[value].outcome);
    if (f[value].op != Op::URem || !outcomes.contains(value) || bounds[value].outcome.number == 0) continue;
    if (const Value divisor = f[value].args[1];
        f[divisor].op == Op::SMax && isExact(divisor) && bounds[divisor].outcome.kind != Outcome::Unknown)
      outcomes.emplace(divisor, bounds[divisor].outcome);
  }
  return outcomes;
}

}  // namespace

std::unique_ptr<Interior> Interior::find(const Kernel& kernel, const OrderedLaunch& example, Border border) {
  const Function& f = kernel.function;
  std::vector<Value> candidates;
  f.walk(Function::entry, [&](Value value) {
    const bool converts = f[value].op == Op::ToIndex || f[value].op == Op::FToS;
    if (converts || (mayBeIdle(f[value].op) && f[f[value].args[0]].type == Type::I32)) candidates.push_back(value);
  });
  const LaunchRanges all(kernel, candidates, fetchedRanges(kernel));
  const Box whole = wholeOf(example, kernel.groupSize);
  const auto outcomesOver = [&](const Box& box) {
    return outcomesIn(kernel, candidates, all.over(box, valuesFor(all, example)));
  };
  const std::map<Value, Outcome> everywhere = outcomesOver(whole);
  std::map<Value, Outcome> outcomes =
      border != Border::None && !kernel.isCompute() ? outcomesOver(middleOf(whole, border)) : everywhere;
  if (outcomes.empty()) return nullptr;
  std::erase_if(candidates, [&](Value value) { return !outcomes.contains(value); });
  if (outcomes == everywhere) border = Border::None;
  return std::make_unique<Interior>(LaunchRanges(kernel, candidates, fetchedRanges(kernel)), std::move(outcomes),
                                    kernel.groupSize, border);
}

bool Interior::holdIn(const Box& box, std::span<const std::uint32_t> parameters) const {
  const std::vector<LaunchRanges::Bounds> bounds = ranges_.over(box, parameters);
  return std::ranges::all_of(outcomes_, [&](const auto& made) { return bounds[made.first].outcome == made.second; });
}

/// Each side of the middle in turn moves to within 0, 1, 2, 4 or more threads of the edge.
Box Interior::largestIn(const Box& whole, std::span<const std::uint32_t> parameters) const {
  if (holdIn(whole, parameters)) return whole;
  Box known = middleOf(whole, border_);
  if (!hasBorder() || !holdIn(known, parameters)) return {{}, {}};
  for (unsigned side = 0; side < 2 * maxRank; ++side) {
    const unsigned loop = side / 2;
    const std::uint32_t room =
        side % 2 == 0 ? known.offset[loop] - whole.offset[loop] : whole.end(loop) - known.end(loop);
    for (std::uint32_t border = 0; border < room; border = std::max(2 * border, 1U)) {
      Box wider = known;
      wider.size[loop] += room - border;
      if (side % 2 == 0) wider.offset[loop] -= room - border;
      if (!holdIn(wider, parameters)) continue;
      known = wider;
      break;
    }
  }
  return known;
}

Box Interior::of(const OrderedLaunch& launch) const {
  const Box whole = wholeOf(launch, groupSize_);
  std::vector<std::uint32_t> key = valuesFor(ranges_, launch);
  for (const Extent& part : {whole.offset, whole.size}) key.insert(key.end(), part.begin(), part.end());
  return boxes_.get(key, [&] { return largestIn(whole, key); });
}

void Interior::copyWithOutcomes(Function& function, const Block& original, BlockId target) const {
  Editor e(function);
  e.appendTo(target);
  Copier copier(e, [&](Value value, const Inst& inst) {
    const auto found = outcomes_.find(value);
    return found != outcomes_.end() ? resultOf(e, inst, found->second) : e.add(inst);
  });
  for (const Value value : original) copier.copy(value);
}

void Interior::specialise(Kernel& kernel) const {
  copyWithOutcomes(kernel.function, std::exchange(kernel.function.blocks[Function::entry], {}), Function::entry);
  tidy(kernel, "specialise-interior");
}

Value Interior::addBranch(Kernel& kernel) const {
  Function& f = kernel.function;
  const Block original = std::exchange(f.blocks[Function::entry], {});
  Editor e(f);
  Value isInside = e.boolean(true);
  for (unsigned loop = 0; loop < kernel.loops; ++loop) {
    const Value position = e.access(Op::Pixel, 0, loop);
    const Value offset = e.op(Op::ISub, position, kernel.read(e, {Parameter::Kind::InteriorStart, loop}));
    isInside = e.op(Op::And, isInside, e.op(Op::ULt, offset, kernel.read(e, {Parameter::Kind::InteriorSize, loop})));
  }
  const BlockId branches = e.addNested(Op::If, isInside);
  copyWithOutcomes(f, original, branches);
  f.blocks[branches + 1] = original;
  tidy(kernel, "branch-on-interior");
  const Block& entry = f.blocks[Function::entry];
  const auto hasEffect = [&](Value value) { return !has(f[value].op, Pure); };
  return std::ranges::count_if(entry, hasEffect) == 1 && f[entry.back()].op == Op::If ? entry.back() : noValue;
}

std::string Interior::key() const {
  std::string key;
  for (const auto& [value, outcome] : outcomes_)
    key += std::to_string(value) + static_cast<char>('a' + outcome.kind) + static_cast<char>('a' + outcome.number);
  return key;
}

}  // namespace brcc::lift
