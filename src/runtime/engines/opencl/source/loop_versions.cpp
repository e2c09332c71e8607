#include "runtime/engines/opencl/source/loop_versions.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "core/ir/copier.h"
#include "runtime/lift/siblings.h"

namespace brcc::opencl {
namespace {

using namespace ir;

/// In a longer loop the checks are a small share, and a second copy only slows the driver.
constexpr std::size_t maxLoopSize = 300;
/// Within these, a counter and the indices made from it cannot wrap between the first iteration and the last.
constexpr std::uint32_t maxCounter = 1 << 22;
constexpr std::int64_t maxSlope = 128;
/// This many loads in flight hide the latency of memory.
constexpr std::size_t maxUnrolling = 16;
/// The values of a longer batch no longer fit in registers.
constexpr std::size_t maxUnrolledSize = 384;

class Versioner {
public:
  Versioner(Editor& editor, BlockId body) : e_(editor), f_(editor.function()), body_(body) {
    f_.walk(body, [&](Value value) { inside_.insert(value); });
  }

  /// Appends a branch between the two loops, if there is a check to remove.
  bool run() {
    const auto isObstacle = [&](Value value) {
      return f_[value].op == Op::Loop || f_[value].op == Op::Continue || f_[value].op == Op::Barrier;
    };
    if (inside_.size() > maxLoopSize || std::ranges::any_of(inside_, isObstacle) || !findCounter()) return false;
    findChecks();
    if (checks_.empty()) return false;

    const BlockId branches = e_.addNested(Op::If, needsNoChecks());
    e_.appendTo(branches + 1);
    e_.access(Op::Loop, body_, 0);
    e_.appendTo(branches);
    if (runsToItsBound()) unroll();
    unchecked_.copyNested({.op = Op::Loop, .imm = body_});
    return true;
  }

private:
  bool isInvariant(Value value) const { return !inside_.contains(value); }

  /// Looks for `if (counter >= bound) break`, or `>`, where each iteration adds a constant to the counter.
  bool findCounter() {
    const Block& body = f_.blocks[body_];
    for (const Value exit : body) {
      if (f_[exit].op != Op::If || !f_.alwaysJumps(f_[exit].imm)) continue;
      const Inst& test = f_[f_[exit].args[0]];
      if (test.op != Op::SGe && test.op != Op::SLt) continue;
      counter_ = test.args[test.op == Op::SLt];
      bound_ = test.args[test.op == Op::SGe];
      includesBound_ = test.op == Op::SLt;
      if (!isInvariant(bound_) || isInvariant(counter_) || f_[counter_].op != Op::Get || !countsUp()) continue;
      exit_ = exit;
      afterExit_.assign(std::ranges::find(body, exit) + 1, body.end());
      return true;
    }
    return false;
  }

  bool countsUp() const {
    return std::ranges::all_of(inside_, [&](Value value) {
      const Inst& set = f_[value];
      if (set.op != Op::Set || set.imm != f_[counter_].imm) return true;
      const auto step = f_.bitsOf(f_.operandOf(set.args[0], Op::IAdd, 1));
      return step && *step < maxCounter && f_[set.args[0]].args[0] == counter_;
    });
  }

  /// Follows the program, so that a check is known before what is made from it.
  void findChecks() {
    slopes_[counter_] = 1;
    std::unordered_set<Value> indices;
    for (const Value value : inside_) {
      if (lift::isAccess(f_[value].op)) markIndex(value, indices);
    }
    const auto visit = [&](Value value) {
      if (indices.contains(value)) classify(value);
    };
    for (const Value value : afterExit_) {
      visit(value);
      for (unsigned i = 0; i < f_[value].blockCount(); ++i) f_.walk(f_[value].imm + i, visit);
    }
  }

  void markIndex(Value user, std::unordered_set<Value>& indices) const {
    for (const Value operand : std::span(f_[user].args).first(2)) {
      if (!isInvariant(operand) && indices.insert(operand).second) markIndex(operand, indices);
    }
  }

  void classify(Value value) {
    const Inst& inst = f_[value];
    if (inst.operands().size() != 2) return;
    const unsigned moving = slopes_.contains(inst.args[0]) ? 0 : 1;
    if (!slopes_.contains(inst.args[moving]) || !isInvariant(inst.args[1 - moving])) return;
    std::int64_t slope = slopes_[inst.args[moving]];
    const auto constant = f_.bitsOf(inst.args[1 - moving]);
    switch (inst.op) {
      case Op::IAdd:
      case Op::ISub: break;
      case Op::IMul: slope *= constant.value_or(maxSlope + 1); break;
      case Op::SMax:
      case Op::SMin:
      case Op::UMin: checks_.emplace_back(value, moving); break;
      case Op::ULt:
        if (moving == 0) checks_.emplace_back(value, moving);
        return;
      default: return;
    }
    if (slope <= maxSlope) slopes_[value] = slope;
  }

  /// The value where the counter is `counter`, if no check acts.
  Value at(Value value, Value counter) {
    if (value == counter_ || isInvariant(value)) return value == counter_ ? counter : value;
    const Inst inst = f_[value];
    if (const auto check = findCheck(value)) return at(inst.args[*check], counter);
    const Value first = at(inst.args[0], counter);
    return e_.op(inst.op, first, at(inst.args[1], counter));
  }

  std::optional<unsigned> findCheck(Value value) const {
    const auto found = std::ranges::find(checks_, value, &std::pair<Value, unsigned>::first);
    return found != checks_.end() ? std::optional(found->second) : std::nullopt;
  }

  Value needsNoChecks() {
    Value all = e_.boolean(true);
    const auto require = [&](Op comparison, Value a, Value b) { all = e_.op(Op::And, all, e_.op(comparison, a, b)); };
    const Value first = e_.get(f_[counter_].imm);
    for (const Value counter : {first, e_.op(Op::ISub, bound_, e_.i32(includesBound_ ? 0 : 1))}) {
      require(Op::ULt, e_.op(Op::IAdd, counter, e_.i32(maxCounter)), e_.i32(2 * maxCounter));
      for (const auto& [value, moving] : checks_) {
        const Inst check = f_[value];
        const Value index = at(check.args[moving], counter);
        const Value limit = check.args[1 - moving];
        require(Op::SGe, index, e_.i32(0));
        if (check.op == Op::SMax) require(Op::SGe, index, limit);
        if (check.op == Op::SMin) require(Op::SGe, limit, index);
        if (check.op == Op::UMin) require(Op::UGe, limit, index);
        if (check.op == Op::ULt) require(Op::ULt, index, limit);
      }
    }
    return all;
  }

  /// Whether every iteration adds 1 to the counter, and only the counter ends the loop.
  bool runsToItsBound() const {
    const auto count = [&](const auto& values, auto test) {
      return std::ranges::count_if(values, [&](Value value) { return test(f_[value]); });
    };
    const auto setsCounter = [&](const Inst& inst) { return inst.op == Op::Set && inst.imm == f_[counter_].imm; };
    const auto addsOne = [&](const Inst& inst) {
      return setsCounter(inst) && f_.bitsOf(f_[inst.args[0]].args[1]) == 1;
    };
    return count(inside_, setsCounter) == 1 && count(f_.blocks[body_], addsOne) == 1 &&
           f_.blocks[f_[exit_].imm + 1].empty() &&
           count(inside_, [](const Inst& inst) { return inst.op == Op::Break; }) == 1;
  }

  /// Runs all but the last iteration in batches whose loads are in flight together. A driver would run what a large
  /// batch leaves over one by one, so those go in batches of half the size, a quarter, and so on.
  void unroll() {
    const std::size_t largest = std::bit_floor(std::min(maxUnrolledSize / inside_.size(), maxUnrolling));
    for (std::size_t batch = largest; batch > 1; batch /= 2) {
      const BlockId outer = e_.appendTo(batch == largest ? e_.addNested(Op::Loop) : e_.block());
      const Value left = e_.op(Op::ISub, bound_, e_.get(f_[counter_].imm));
      const BlockId branches = e_.addNested(Op::If, e_.op(Op::SGe, left, e_.i32(batch - includesBound_)));
      e_.appendTo(branches);
      for (std::size_t i = 0; i < batch; ++i) {
        for (const Value value : Block(f_.blocks[body_])) {
          if (value != exit_) unchecked_.copy(value);
        }
      }
      e_.appendTo(branches + 1);
      if (batch == largest) e_.op(Op::Break);
      e_.appendTo(outer);
    }
  }

  Value withoutCheck(Value original, const Inst& inst) {
    const auto check = findCheck(original);
    return !check ? e_.add(inst) : inst.op == Op::ULt ? e_.boolean(true) : inst.args[*check];
  }

  Editor& e_;
  Function& f_;
  BlockId body_;
  std::unordered_set<Value> inside_;
  Value exit_ = noValue, counter_ = noValue, bound_ = noValue;
  bool includesBound_ = false;
  Block afterExit_;
  /// For what is linear in the counter, how much it changes with it, without its sign.
  std::unordered_map<Value, std::int64_t> slopes_;
  std::vector<std::pair<Value, unsigned>> checks_;  ///< Each with the number of its operand that is linear.
  Copier unchecked_{e_, [this](Value original, const Inst& inst) { return withoutCheck(original, inst); }};
};

}  // namespace

bool addUncheckedLoops(lift::Kernel& kernel) {
  bool added = false;
  Editor editor(kernel.function);
  editor.rewrite([&](const Inst& inst) -> std::optional<Value> {
    if (inst.op != Op::Loop || !Versioner(editor, inst.imm).run()) return std::nullopt;
    added = true;
    return noValue;
  });
  lift::tidy(kernel, "add-unchecked-loops");
  return added;
}

}  // namespace brcc::opencl
