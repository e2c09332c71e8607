#include "runtime/engines/cpu/layouts/costs.h"

#include <tuple>
#include <utility>

#include "runtime/engines/cpu/layouts/access_kinds.h"
#include "runtime/lift/analyses/siblings.h"

namespace brcc::cpu {
namespace {

using ir::Op;

// In cycles.
constexpr float scalarOperation = 0.25F, vectorOperation = 0.5F;
constexpr float costlyFactor = 16;
constexpr float gatheredWord = 1.5F, scatteredWord = 4.5F, permutedVector = 10;
constexpr float mispredictedShare = 4;

constexpr float usualIterations = 8;
/// How much longer a gang loops than its average thread.
constexpr float unevenness = 2;

class Estimator {
public:
  Estimator(const lift::Kernel& kernel, const lift::Shapes& shapes, const std::vector<lift::Walk>& walks,
            unsigned lanes)
      : kernel_(kernel), shapes_(shapes), walks_(walks), share_(1.0F / static_cast<float>(lanes)) {}

  Costs run() {
    const Pair total = of(ir::Function::entry);
    return {total.ganged, total.alone, hasUnevenLoops_, mayGather_, 2 * lost_ >= total.ganged ? worst_ : ir::noValue};
  }

private:
  struct Pair {
    float ganged = 0, alone = 0;
  };

  Pair of(ir::BlockId block) {
    Pair total;
    for (const ir::Value value : kernel_.function.blocks[block]) {
      const Pair cost = ofInstruction(value);
      total = {total.ganged + cost.ganged, total.alone + cost.alone};
    }
    return total;
  }

  Pair ofInstruction(ir::Value value) {
    const ir::Inst& inst = kernel_.function[value];
    if (inst.op == Op::Loop) return ofLoop(value);
    if (inst.op == Op::If) return ofBranch(inst);
    if (lift::isAccess(inst.op)) return {ofAccess(value), 2 * scalarOperation};
    if (!ir::has(inst.op, ir::Pure) || inst.operands().empty()) return {};
    const float factor = ir::has(inst.op, ir::Costly) ? costlyFactor : 1;
    return {factor * vectorOperation * share_, factor * scalarOperation};
  }

  Pair ofLoop(ir::Value loop) {
    const ir::BlockId body = kernel_.function[loop].imm;
    const bool isUneven = shapes_.loops[body].breaksApart;
    const float iterations = usualIterations * (isUneven ? unevenness : 1);
    const float outerTimes = std::exchange(times_, times_ * iterations);
    const Pair once = of(body);
    times_ = outerTimes;
    hasUnevenLoops_ |= isUneven;
    lose(loop, once.ganged * (iterations - usualIterations));
    return {once.ganged * iterations, once.alone * usualIterations};
  }

  Pair ofBranch(const ir::Inst& branch) {
    const Pair first = of(branch.imm), second = of(branch.imm + 1);
    const Pair mean{(first.ganged + second.ganged) / 2, (first.alone + second.alone) / 2};
    if (shapes_[branch.args[0]].isUniform()) return mean;
    return {first.ganged + second.ganged, mean.alone + mispredictedShare};
  }

  float ofAccess(ir::Value value) {
    const ir::Inst& inst = kernel_.function[value];
    const lift::Shape& index = shapes_[inst.args[0]];
    const lift::Memory& memory = kernel_.memories[inst.imm];
    mayGather_ |= !index.isCertain;
    const bool isPrivate = memory.space == lift::Space::Private;
    if (inst.op == Op::Store || inst.op == Op::Atomic) {
      const bool isWhole = inst.op == Op::Store && (isPrivate ? index.isUniform() : index.stride == 1);
      return isWhole ? share_ : lose(value, scatteredWord);
    }
    if (walks_[value].step != 0) return 4 * share_;
    if (isPrivate ? index.isUniform() : isDense(index, memory.format)) return share_;
    const bool isGathered = isPrivate || liesApart(kernel_.function, shapes_, inst.args[0]);
    return isGathered ? lose(value, gatheredWord) : std::min(permutedVector * share_, gatheredWord);
  }

  float lose(ir::Value value, float cycles) {
    lost_ += times_ * cycles;
    if (times_ * cycles > worstLoss_) std::tie(worst_, worstLoss_) = std::pair(value, times_ * cycles);
    return cycles;
  }

  const lift::Kernel& kernel_;
  const lift::Shapes& shapes_;
  const std::vector<lift::Walk>& walks_;
  float share_;
  bool hasUnevenLoops_ = false, mayGather_ = false;
  float times_ = 1;  ///< How often a gang runs the block that is being estimated.
  float lost_ = 0, worstLoss_ = 0;
  ir::Value worst_ = ir::noValue;
};

}  // namespace

Costs estimateCosts(const lift::Kernel& kernel, const lift::Shapes& shapes, const std::vector<lift::Walk>& walks,
                    unsigned lanes) {
  return Estimator(kernel, shapes, walks, lanes).run();
}

}  // namespace brcc::cpu
