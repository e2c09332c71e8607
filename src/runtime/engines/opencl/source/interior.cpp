#include "runtime/engines/opencl/source/interior.h"

#include <algorithm>
#include <map>

#include "core/ir/copier.h"
#include "runtime/lift/analyses/siblings.h"

namespace brcc::opencl {
namespace {

using namespace ir;

/// A second copy of a larger kernel takes the driver too long.
constexpr std::size_t maxInstructions = 4000;
/// What lies further away is no neighbour, and may well be clamped in most threads.
constexpr std::int32_t maxOffset = 64;
/// Below this, a coordinate and its offset add up without wrapping.
constexpr std::int32_t maxBase = 1 << 30;

/// Copies a kernel without the clamps of coordinates that follow from the pixel, and tells where that is right.
class Unclamper {
public:
  explicit Unclamper(Function& function) : f_(function), e_(function) {}

  /// Leaves the copy in `target`. False if no clamp was of a neighbour's coordinate.
  bool copy(const Block& original, BlockId target) {
    e_.appendTo(target);
    Copier copier(e_, [this](Value, const Inst& inst) { return emit(inst); });
    for (const Value value : original) copier.copy(value);
    return std::ranges::any_of(reaches_, [](const auto& clamp) { return clamp.second.least != clamp.second.most; });
  }

  /// Appends to the entry whether all of those clamps would do nothing.
  Value isInterior() {
    e_.appendTo(Function::entry);
    Value holds = e_.boolean(true);
    for (const auto& [clamp, reach] : reaches_) {
      const Value base = inEntry(clamp.base), limit = inEntry(clamp.limit);
      const bool isLower = clamp.op == Op::SMax;
      const Value furthest = e_.op(Op::IAdd, base, e_.i32(isLower ? reach.least : reach.most));
      const Value isIdle = isLower ? e_.op(Op::SGe, furthest, limit) : e_.op(Op::SGe, limit, furthest);
      holds = e_.op(Op::And, holds, e_.op(Op::And, isIdle, e_.op(Op::ULt, base, e_.i32(maxBase))));
    }
    return holds;
  }

private:
  /// A value is the same for the whole launch, or linear in the pixel, or anything else.
  enum class Origin : std::uint8_t { Launch, Pixel, Other };

  struct Coordinate {
    Value base;
    std::int64_t offset = 0;
  };
  struct Clamp {
    Op op;
    Value base, limit;
    auto operator<=>(const Clamp&) const = default;
  };
  struct Reach {
    std::int64_t least, most;
  };

  Origin originOf(Value value) const { return f_.isConstant(value) ? Origin::Launch : origins_.at(value); }

  Origin originOf(const Inst& inst) const {
    if (inst.op == Op::Pixel) return Origin::Pixel;
    if (!has(inst.op, Pure) || lift::namesMemory(inst.op)) return Origin::Other;
    Origin origin = Origin::Launch;
    for (const Value operand : inst.operands()) origin = std::max(origin, originOf(operand));
    const bool isLinear = inst.op == Op::IAdd || inst.op == Op::IMul || inst.op == Op::Shl;
    return origin == Origin::Pixel && !isLinear ? Origin::Other : origin;
  }

  Coordinate coordinateOf(Value value) const {
    const auto step = f_.bitsOf(f_.operandOf(value, Op::IAdd, 1));
    if (!step) return {value};
    const auto [base, offset] = coordinateOf(f_[value].args[0]);
    return {base, offset + static_cast<std::int32_t>(*step)};
  }

  /// A size, or 0. Any other constant is more likely a bound of the kernel's own, which many threads meet.
  bool isEdge(Value limit) const { return originOf(limit) == Origin::Launch && f_.bitsOf(limit).value_or(0) == 0; }

  Value emit(const Inst& inst) {
    for (unsigned side = 0; side < 2 && (inst.op == Op::SMax || inst.op == Op::SMin); ++side) {
      const Value clamped = inst.args[side], limit = inst.args[1 - side];
      const auto [base, offset] = coordinateOf(clamped);
      if (originOf(clamped) != Origin::Pixel || !isEdge(limit) || std::abs(offset) > maxOffset) continue;
      Reach& reach = reaches_.try_emplace({inst.op, base, limit}, offset, offset).first->second;
      reach = {std::min(reach.least, offset), std::max(reach.most, offset)};
      return clamped;
    }
    const Value value = e_.add(inst);
    origins_[value] = originOf(inst);
    return value;
  }

  /// Computes a value of the copy again, before the branch.
  Value inEntry(Value value) {
    if (f_.isConstant(value)) return value;
    if (const auto known = inEntry_.find(value); known != inEntry_.end()) return known->second;
    Inst inst = f_[value];
    for (Value& operand : inst.operands()) operand = inEntry(operand);
    return inEntry_[value] = e_.add(inst);
  }

  Function& f_;
  Editor e_;
  std::unordered_map<Value, Origin> origins_;
  std::unordered_map<Value, Value> inEntry_;
  std::map<Clamp, Reach> reaches_;
};

}  // namespace

Value addInteriorCopy(lift::Kernel& kernel) {
  if (kernel.isCompute() || kernel.has(Op::Loop) || kernel.function.size() > maxInstructions) return noValue;
  lift::Kernel split = kernel;
  Function& f = split.function;
  const Block original = std::exchange(f.blocks[Function::entry], {});
  const BlockId branches = f.addBlocks(2);
  Unclamper unclamper(f);
  if (!unclamper.copy(original, branches)) return noValue;
  f.blocks[branches + 1] = original;
  const Value isInterior = unclamper.isInterior();
  Editor(f).access(Op::If, branches, 0, isInterior);
  lift::tidy(split, "add-interior-copy");

  // The optimiser does away with a branch that it can decide.
  const auto hasEffect = [&](Value value) { return !has(f[value].op, Pure); };
  const Block& entry = f.blocks[Function::entry];
  if (std::ranges::count_if(entry, hasEffect) != 1 || f[entry.back()].op != Op::If) return noValue;
  const Value branch = entry.back();
  kernel = std::move(split);
  return branch;
}

}  // namespace brcc::opencl
