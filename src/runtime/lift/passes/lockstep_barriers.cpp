// Finds where threads in lockstep may exchange values, by following the accesses made since the last barrier.
#include <map>
#include <set>
#include <utility>

#include "core/opt/divergence.h"
#include "runtime/lift/passes/lockstep.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Bounds the work for each access. Beyond it, a barrier is inserted whether or not it is needed.
constexpr std::size_t mostPending = 512;
constexpr unsigned deepestIndex = 12;

/// An index that is `(terms >> shift) + stride * thread + offset`. The terms are multiples of values that are the same
/// for every thread of the group, and at all times.
struct AffineIndex {
  std::map<Value, std::uint32_t> terms;
  unsigned shift = 0;
  std::uint32_t stride = 0, offset = 0;

  bool isConstant() const { return terms.empty() && stride == 0; }

  AffineIndex times(std::uint32_t factor) const {
    AffineIndex product{terms, shift, stride * factor, offset * factor};
    for (auto& [value, multiple] : product.terms) multiple *= factor;
    return product;
  }
  AffineIndex plus(const AffineIndex& other) const {
    AffineIndex sum{terms, shift + other.shift, stride + other.stride, offset + other.offset};
    for (const auto& [value, multiple] : other.terms) sum.terms[value] += multiple;
    return sum;
  }
};

class Hazards {
public:
  Hazards(const Kernel& kernel, bool buffersOverlap)
      : kernel_(kernel),
        f_(kernel.function),
        buffersOverlap_(buffersOverlap),
        changes_(opt::findDivergentValues(f_)),
        isUsed_(f_.insts.size()) {
    markLoops(Function::entry, false);
    f_.walk(Function::entry, [&](Value value) {
      for (const Value operand : f_[value].operands()) isUsed_[operand] = true;
      if (isAccess(value)) indices_[value] = affine(f_[value].args[0], deepestIndex);
    });
  }

  /// The instructions that need a barrier before them.
  std::set<Value> find() && {
    // Each round carries the accesses once more round the loops.
    while (std::exchange(carriesMore_, false)) visit(Function::entry, {});
    return std::move(needBarrier_);
  }

private:
  using Pending = std::set<Value>;

  void markLoops(BlockId block, bool isInLoop) {
    for (const Value value : f_.blocks[block]) {
      if (isInLoop) changes_[value] = true;
      for (unsigned i = 0; i < f_[value].blockCount(); ++i)
        markLoops(f_[value].imm + i, isInLoop || f_[value].op == Op::Loop);
    }
  }

  bool isAccess(Value value) const {
    const Inst& inst = f_[value];
    const bool reachesMemory = inst.op == Op::Load || inst.op == Op::Store || inst.op == Op::Atomic;
    return reachesMemory && kernel_.memories[inst.imm].space != Space::Private;
  }

  std::optional<AffineIndex> affine(Value value, unsigned depth) const {
    const Inst& inst = f_[value];
    if (inst.op == Op::Const) return AffineIndex{.offset = static_cast<std::uint32_t>(inst.imm)};
    if (inst.op == Op::ThreadInGroup) return AffineIndex{.stride = 1};
    if (std::optional<AffineIndex> whole = combined(inst, depth)) return whole;
    return changes_[value] ? std::nullopt : std::optional(AffineIndex{.terms = {{value, 1}}});
  }

  std::optional<AffineIndex> combined(const Inst& inst, unsigned depth) const {
    constexpr std::array linear{Op::IAdd, Op::ISub, Op::IMul, Op::Shl, Op::UShr, Op::SShr};
    if (depth == 0 || std::ranges::count(linear, inst.op) == 0) return std::nullopt;
    const std::optional<AffineIndex> a = affine(inst.args[0], depth - 1), b = affine(inst.args[1], depth - 1);
    if (!a || !b) return std::nullopt;
    if (inst.op == Op::IAdd && (a->isConstant() || b->isConstant())) return a->plus(*b);
    if (a->shift != 0 || b->shift != 0) return std::nullopt;
    if (inst.op == Op::IAdd || inst.op == Op::ISub) return a->plus(b->times(inst.op == Op::IAdd ? 1 : ~0U));
    if (inst.op == Op::IMul && a->isConstant()) return b->times(a->offset);
    if (!b->isConstant()) return std::nullopt;
    const unsigned count = b->offset % 32;
    if (inst.op == Op::IMul || inst.op == Op::Shl) return a->times(inst.op == Op::IMul ? b->offset : 1U << count);
    // A byte address becomes an index of elements.
    if (count > 4 || (a->stride | a->offset) % (1U << count) != 0) return std::nullopt;
    const auto down = [count](std::uint32_t number) { return static_cast<std::int32_t>(number) >> count; };
    return AffineIndex{a->terms, count, static_cast<std::uint32_t>(down(a->stride)),
                       static_cast<std::uint32_t>(down(a->offset))};
  }

  /// Whether no two threads of a wavefront give the first index in one and the second in the other.
  bool areApart(Value first, Value second) const {
    const std::optional<AffineIndex>&a = indices_.at(first), &b = indices_.at(second);
    if (!a || !b || a->terms != b->terms || a->shift != b->shift || a->stride != b->stride) return false;
    // Below this, nothing wraps round.
    constexpr std::int64_t small = 1 << 20;
    const std::int64_t stride = std::abs(std::int64_t{static_cast<std::int32_t>(a->stride)});
    const std::int64_t distance = std::abs(std::int64_t{static_cast<std::int32_t>(a->offset - b->offset)});
    if (stride >= small || distance >= small * il::radeon::wavefront) return false;
    if (stride == 0) return distance != 0;
    return distance == 0 || distance % stride != 0 ||
           distance / stride >= std::min(kernel_.groupSize, il::radeon::wavefront);
  }

  /// Whether the order of two accesses by different threads can matter.
  bool conflict(Value earlier, Value later) const {
    const Inst &a = f_[earlier], &b = f_[later];
    if (a.op == Op::Load && b.op == Op::Load) return false;
    if (a.imm != b.imm)
      return buffersOverlap_ && kernel_.memories[a.imm].isScattered() && kernel_.memories[b.imm].isScattered();
    if (a.op == Op::Atomic && b.op == Op::Atomic) {
      const auto kind = static_cast<AtomicKind>(a.lane);
      const bool commute = a.lane == b.lane && kind != AtomicKind::Exchange && kind != AtomicKind::CompareExchange;
      // A loop that retries an exchange is one atomic step.
      const bool isRetried = earlier == later && kind == AtomicKind::CompareExchange;
      if (isRetried || (commute && !isUsed_[earlier] && !isUsed_[later])) return false;
    }
    const auto laneOf = [](const Inst& inst) { return inst.op == Op::Atomic ? 0 : inst.lane; };
    return laneOf(a) == laneOf(b) && !areApart(earlier, later);
  }

  bool conflictsWithAny(const Pending& pending, Value access) const {
    return std::ranges::any_of(pending, [&](Value earlier) { return conflict(earlier, access); });
  }

  /// A barrier before a branch or a loop is cheaper than one inside it.
  bool conflictsInside(const Pending& pending, const Inst& nest) const {
    bool conflicts = false;
    for (unsigned i = 0; i < nest.blockCount() && !pending.empty(); ++i) {
      if (kernel_.has(Op::Barrier, nest.imm + i)) return false;
      f_.walk(nest.imm + i,
              [&](Value value) { conflicts = conflicts || (isAccess(value) && conflictsWithAny(pending, value)); });
    }
    return conflicts;
  }

  /// Gives the accesses that may have no barrier after them at the end of the block.
  Pending visit(BlockId block, Pending pending) {
    for (const Value value : f_.blocks[block]) {
      const Inst& inst = f_[value];
      if (isAccess(value) ? pending.size() >= mostPending || conflictsWithAny(pending, value)
                          : conflictsInside(pending, inst))
        needBarrier_.insert(value);
      if (inst.op == Op::Barrier || needBarrier_.contains(value)) pending.clear();
      if (isAccess(value)) pending.insert(value);
      if (inst.op == Op::If) visitIf(inst, pending);
      if (inst.op == Op::Loop) visitLoop(value, pending);
      if (has(inst.op, Terminator))
        (inst.op == Op::Break ? *leaving_ : *repeating_).insert(pending.begin(), pending.end());
    }
    return pending;
  }

  /// A wavefront that is divided runs one branch and then the other.
  void visitIf(const Inst& branch, Pending& pending) {
    Pending afterThen = visit(branch.imm, pending);
    pending.insert(afterThen.begin(), afterThen.end());
    pending = visit(branch.imm + 1, pending);
    pending.merge(afterThen);
  }

  void visitLoop(Value loop, Pending& pending) {
    Pending leaving, repeating;
    const std::pair outer{std::exchange(leaving_, &leaving), std::exchange(repeating_, &repeating)};
    Pending& carried = carried_[loop];
    pending.insert(carried.begin(), carried.end());
    repeating.merge(visit(f_[loop].imm, pending));
    for (const Value access : repeating) carriesMore_ |= carried.insert(access).second;
    // Threads that left early wait for the others.
    pending = std::move(leaving);
    pending.merge(repeating);
    std::tie(leaving_, repeating_) = outer;
  }

  const Kernel& kernel_;
  const Function& f_;
  bool buffersOverlap_;
  std::vector<bool> changes_;  ///< By value: whether it differs between threads, or from time to time.
  std::vector<bool> isUsed_;
  std::map<Value, std::optional<AffineIndex>> indices_;
  std::map<Value, Pending> carried_;  ///< By loop: from the end of a round to the start of the next.
  Pending *leaving_ = nullptr, *repeating_ = nullptr;
  bool carriesMore_ = true;
  std::set<Value> needBarrier_;
};

}  // namespace

bool insertBarriers(Kernel& kernel, bool buffersOverlap) {
  if (kernel.groupSize == 1) return false;
  const std::set<Value> needBarrier = Hazards(kernel, buffersOverlap).find();
  Function& function = kernel.function;
  for (BlockId block = 0; block < function.blocks.size() && !needBarrier.empty(); ++block) {
    for (const Value value : std::exchange(function.blocks[block], {})) {
      if (needBarrier.contains(value)) function.blocks[block].push_back(function.create({Op::Barrier}));
      function.blocks[block].push_back(value);
    }
  }
  return !needBarrier.empty();
}

}  // namespace brcc::lift
