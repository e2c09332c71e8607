#include "runtime/engines/opencl/source/rerolling.h"

#include <algorithm>
#include <limits>

#include "core/ir/editor.h"

namespace brcc::opencl {
namespace {

using namespace ir;

/// About what the instruction cache of a compute unit holds.
constexpr std::size_t cachedInstructions = 2048;
/// A shorter round would spend too much on its counter, and have too little to overlap.
constexpr std::size_t minPeriod = 128;
/// The first and the last copy often stay outside the loop, and all three should fit in the cache.
constexpr std::size_t maxPeriod = 1024;
constexpr std::size_t minCopies = 3;
constexpr std::size_t nowhere = std::numeric_limits<std::size_t>::max();

/// Copies of `period` instructions each, from position `first` of a block.
struct Run {
  std::size_t first, period, copies;

  std::size_t end() const { return first + copies * period; }
  bool contains(std::size_t position) const { return position >= first && position < end(); }
};

class Reroller {
public:
  Reroller(Function& function, BlockId body)
      : f_(function), body_(body), block_(f_.blocks[body]), positions_(f_.insts.size(), nowhere) {
    for (std::size_t i = 0; i < block_.size(); ++i) positions_[block_[i]] = i;
  }

  bool run() {
    for (std::size_t period = minPeriod; period <= std::min(maxPeriod, block_.size() / minCopies); ++period) {
      const Run run = runThroughTheMiddle(period);
      const bool isWorthwhile = run.copies >= minCopies && 2 * run.copies * period >= block_.size();
      if (!isWorthwhile || !hasRegularOperands(run) || isUsedBeforeItsLastCopy(run)) continue;
      replace(run);
      return true;
    }
    return false;
  }

private:
  const Inst& at(std::size_t position) const { return f_[block_[position]]; }

  /// Whether the instruction comes again, with each operand the same or made `period` later.
  bool comesAgain(std::size_t position, std::size_t period) const {
    const Inst& early = at(position);
    const Inst& late = at(position + period);
    if (early.blockCount() != 0 || has(early.op, Terminator)) return false;
    if (early.op != late.op || early.type != late.type || early.lane != late.lane || early.imm != late.imm)
      return false;
    return std::ranges::equal(early.operands(), late.operands(), [&](Value a, Value b) {
      return a == b ||
             (positions_[a] != nowhere && positions_[a] + period == positions_[b] && f_[a].type == f_[b].type);
    });
  }

  Run runThroughTheMiddle(std::size_t period) const {
    std::size_t first = (block_.size() - period) / 2, last = first;
    while (first > 0 && comesAgain(first - 1, period)) --first;
    while (last + period < block_.size() && comesAgain(last, period)) ++last;
    return {first, period, (last - first) / period + 1};
  }

  bool moves(std::size_t position, std::size_t operand, std::size_t period) const {
    return at(position).args[operand] != at(position + period).args[operand];
  }

  /// Whether each operand comes from before the run in all copies, or in all from its own copy or the one before.
  bool hasRegularOperands(const Run& run) const {
    for (std::size_t position = run.first; position + run.period < run.end(); ++position) {
      const std::size_t original = run.first + (position - run.first) % run.period;
      for (std::size_t i = 0; i < at(position).operands().size(); ++i) {
        const bool isMoving = moves(position, i, run.period);
        const std::size_t source = positions_[at(original).args[i]];
        if (isMoving != moves(original, i, run.period)) return false;
        if (isMoving ? source + run.period < run.first : run.contains(source)) return false;
      }
    }
    return true;
  }

  bool isUsedBeforeItsLastCopy(const Run& run) const {
    const Run earlier{run.first, run.period, run.copies - 1};
    bool isUsed = false;
    f_.walk(body_, [&](Value user) {
      if (run.contains(positions_[user])) return;
      for (const Value operand : f_[user].operands()) isUsed |= earlier.contains(positions_[operand]);
    });
    return isUsed;
  }

  /// The first copy becomes the body. Each of its values has a variable, which the next round and the rest read.
  void replace(const Run& run) {
    Editor e(f_);
    e.appendTo(body_);
    f_.blocks[body_].resize(run.first);
    std::vector<Variable> homes(run.period);
    for (std::size_t i = 0; i < run.period; ++i) {
      if (const Type type = at(run.first + i).type; type != Type::Void) homes[i] = f_.addVariable(type);
    }
    const Variable rounds = f_.addVariable(Type::I32);
    e.set(rounds, e.i32(0));
    const BlockId round = f_.addBlocks(1);
    for (std::size_t position = run.first; position < run.first + run.period; ++position) {
      for (std::size_t i = 0; i < at(position).operands().size(); ++i) {
        const Value operand = at(position).args[i];
        if (!moves(position, i, run.period) || run.contains(positions_[operand])) continue;
        const Variable home = homes[positions_[operand] + run.period - run.first];
        e.appendTo(body_);
        e.set(home, operand);
        e.appendTo(round);
        const Value carried = e.get(home);
        f_[block_[position]].args[i] = carried;
      }
      f_.blocks[round].push_back(block_[position]);
    }

    e.appendTo(round);
    for (std::size_t i = 0; i < run.period; ++i) {
      if (at(run.first + i).type != Type::Void) e.set(homes[i], block_[run.first + i]);
    }
    const Value done = e.op(Op::IAdd, e.get(rounds), e.i32(1));
    e.set(rounds, done);
    e.appendTo(e.addNested(Op::If, e.op(Op::IEq, done, e.i32(run.copies))));
    e.op(Op::Break);
    e.appendTo(body_);
    e.access(Op::Loop, round, 0);

    for (std::size_t i = 0; i < run.period; ++i) {
      const Value last = block_[run.end() - run.period + i];
      if (f_[last].type == Type::Void) continue;
      f_[last] = {.op = Op::Get, .type = f_[last].type, .imm = homes[i]};
      f_.blocks[body_].push_back(last);
    }
    std::ranges::copy(std::span(block_).subspan(run.end()), std::back_inserter(f_.blocks[body_]));
  }

  Function& f_;
  BlockId body_;
  const Block block_;                   ///< The body as it was.
  std::vector<std::size_t> positions_;  ///< By value: where in `block_` it is.
};

}  // namespace

void rerollLongLoops(lift::Kernel& kernel) {
  Function& f = kernel.function;
  std::vector<BlockId> longBodies;
  f.walk(Function::entry, [&](Value value) {
    if (f[value].op == Op::Loop && f.blocks[f[value].imm].size() > cachedInstructions)
      longBodies.push_back(f[value].imm);
  });
  bool changed = false;
  for (const BlockId body : longBodies) changed |= Reroller(f, body).run();
  if (changed) lift::tidy(kernel, "reroll");
}

}  // namespace brcc::opencl
