#include "runtime/lift/passes/loop_versions.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "core/ir/copier.h"
#include "runtime/lift/analyses/counted_loops.h"
#include "runtime/lift/analyses/ranges.h"
#include "runtime/lift/analyses/siblings.h"
#include "runtime/lift/pass_table.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// In a longer loop the checks are a small share, and a second copy only slows the driver.
constexpr std::size_t maxLoopSize = 300;
/// Within these, a counter cannot wrap before it reaches its bound.
constexpr std::uint32_t maxCounter = 1 << 30, maxStep = 1 << 22;
/// This many loads in flight hide the latency of memory.
constexpr std::size_t maxUnrolling = 16;
/// The values of a longer batch no longer fit in registers.
constexpr std::size_t maxUnrolledSize = 384;

class Versioner {
public:
  Versioner(Editor& editor, BlockId body) : e_(editor), f_(editor.function()), body_(body) {
    f_.walk(body, [&](Value value) { inside_.insert(value); });
  }

  /// Appends a branch between the two loops, if there is something to gain.
  bool run(Loops loops) {
    const auto isObstacle = [&](Value value) {
      return f_[value].op == Op::Loop || f_[value].op == Op::Continue || f_[value].op == Op::Barrier;
    };
    if (inside_.size() > maxLoopSize || std::ranges::any_of(inside_, isObstacle) || !findCounter()) return false;
    if (loops == Loops::BoundByLaunch && !comesFromParameter(loop_.bound)) return false;
    findChecks();
    const auto isFetch = [&](Value value) { return f_[value].op == Op::Fetch; };
    const bool gainsByBatches =
        loops == Loops::AlsoUnchecked && runsToItsBound() && std::ranges::any_of(inside_, isFetch);
    if (checks_.empty() && !gainsByBatches) return false;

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

  /// Perhaps with a constant added, or the like.
  bool comesFromParameter(Value value) const {
    const Inst& inst = f_[value];
    if (inst.op == Op::Parameter) return true;
    const bool isAdjusted = has(inst.op, Pure) && !isAccess(inst.op) && inst.operands().size() == 2;
    return isAdjusted && f_.isConstant(inst.args[1]) && comesFromParameter(inst.args[0]);
  }

  bool findCounter() {
    const std::optional<CountedLoop> found = countedLoopOf(f_, body_);
    if (!found || f_[found->counter].type != Type::I32 || f_.bitsOf(found->step).value_or(maxStep) >= maxStep)
      return false;
    loop_ = *found;
    afterExit_.assign(std::ranges::find(f_.blocks[body_], loop_.exit) + 1, f_.blocks[body_].end());
    return true;
  }

  /// Follows the program, so that a check is known before what is made from it.
  void findChecks() {
    linear_.insert(loop_.counter);
    std::unordered_set<Value> indices;
    for (const Value value : inside_) {
      if (isAccess(f_[value].op)) markIndex(value, indices);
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

  unsigned movingSide(Value value) const { return linear_.contains(f_[value].args[0]) ? 0 : 1; }
  Value movingOperand(Value value) const { return f_[value].args[movingSide(value)]; }
  Value otherOperand(Value value) const { return f_[value].args[1 - movingSide(value)]; }
  bool isCheck(Value value) const { return std::ranges::find(checks_, value) != checks_.end(); }

  void classify(Value value) {
    const Inst& inst = f_[value];
    if (inst.operands().size() != 2 || !linear_.contains(movingOperand(value))) return;
    if (!isInvariant(otherOperand(value))) return;
    switch (inst.op) {
      case Op::IAdd:
      case Op::ISub:
      case Op::IMul: break;
      case Op::Shl:
        if (movingSide(value) != 0) return;
        break;
      case Op::SMax:
      case Op::SMin:
      case Op::UMin: checks_.push_back(value); break;
      case Op::ULt:
        if (movingSide(value) == 0) checks_.push_back(value);
        return;
      default: return;
    }
    linear_.insert(value);
  }

  /// The value where the counter is `counter`, if no check acts.
  Value at(Value value, Value counter) {
    if (value == loop_.counter || isInvariant(value)) return value == loop_.counter ? counter : value;
    if (isCheck(value)) return at(movingOperand(value), counter);
    const Inst inst = f_[value];
    const Value first = at(inst.args[0], counter);
    return e_.op(inst.op, first, at(inst.args[1], counter));
  }

  void require(Op comparison, Value a, Value b) {
    requirements_ = e_.op(Op::And, requirements_, e_.op(comparison, a, b));
  }
  void requireNatural(Value value) { require(Op::SGe, value, e_.i32(0)); }

  /// How far a linear value moves while the counter moves by `span`. It is required to be less than 2^31, so a value
  /// that is natural at both ends does not wrap between them.
  Value travelOf(Value value, Value span) {
    if (value == loop_.counter) return span;
    const Value travel = travelOf(movingOperand(value), span), other = otherOperand(value);
    const Op op = f_[value].op;
    if (op != Op::IMul && op != Op::Shl) return travel;
    const Value factor =
        op == Op::Shl ? e_.op(Op::Shl, e_.i32(1), other) : e_.op(Op::SMax, other, e_.op(Op::ISub, e_.i32(0), other));
    const Value product = e_.op(Op::IMul, travel, factor);
    require(Op::IEq, e_.op(Op::UMulHigh, travel, factor), e_.i32(0));
    requireNatural(product);
    return product;
  }

  void requireIdle(Value check, Value index) {
    requireNatural(index);
    const Value limit = otherOperand(check);
    switch (f_[check].op) {
      case Op::SMax: return require(Op::SGe, index, limit);
      case Op::SMin: return require(Op::SGe, limit, index);
      case Op::UMin: return require(Op::UGe, limit, index);
      default: return require(Op::ULt, index, limit);
    }
  }

  Value needsNoChecks() {
    requirements_ = e_.boolean(true);
    const Value first = e_.get(f_[loop_.counter].imm),
                last = e_.op(Op::ISub, loop_.bound, e_.i32(loop_.includesBound ? 0 : 1));
    require(Op::SGe, first, e_.i32(loop_.isUnsigned ? 0 : -maxCounter));
    require(Op::SGe, last, first);
    require(Op::SLt, last, e_.i32(maxCounter));
    const Value span = e_.op(Op::ISub, last, first);
    for (const Value check : checks_) {
      travelOf(movingOperand(check), span);
      for (const Value counter : {first, last}) requireIdle(check, at(movingOperand(check), counter));
    }
    return requirements_;
  }

  /// Whether every iteration adds 1 to the counter, and only the counter ends the loop.
  bool runsToItsBound() const {
    const auto count = [&](const auto& values, auto test) {
      return std::ranges::count_if(values, [&](Value value) { return test(f_[value]); });
    };
    const auto setsCounter = [&](const Inst& inst) { return inst.op == Op::Set && inst.imm == f_[loop_.counter].imm; };
    return f_.bitsOf(loop_.step) == 1 && count(inside_, setsCounter) == 1 &&
           count(f_.blocks[body_], setsCounter) == 1 && f_.blocks[f_[loop_.exit].imm + 1].empty() &&
           count(inside_, [](const Inst& inst) { return inst.op == Op::Break; }) == 1;
  }

  /// Runs all but the last iteration in batches whose loads are in flight together. A driver would run what a large
  /// batch leaves over one by one, so those go in batches of half the size, a quarter, and so on.
  void unroll() {
    const std::size_t largest = std::bit_floor(std::min(maxUnrolledSize / inside_.size(), maxUnrolling));
    for (std::size_t batch = largest; batch > 1; batch /= 2) {
      const BlockId outer = e_.appendTo(batch == largest ? e_.addNested(Op::Loop) : e_.block());
      const Value left = e_.op(Op::ISub, loop_.bound, e_.get(f_[loop_.counter].imm));
      const BlockId branches = e_.addNested(Op::If, e_.op(Op::SGe, left, e_.i32(batch - loop_.includesBound)));
      e_.appendTo(branches);
      for (std::size_t i = 0; i < batch; ++i) {
        for (const Value value : Block(f_.blocks[body_])) {
          if (value != loop_.exit) unchecked_.copy(value);
        }
      }
      e_.appendTo(branches + 1);
      if (batch == largest) e_.op(Op::Break);
      e_.appendTo(outer);
    }
  }

  Value withoutCheck(Value original, const Inst& inst) {
    if (!isCheck(original)) return e_.add(inst);
    return inst.op == Op::ULt ? e_.boolean(true) : inst.args[movingSide(original)];
  }

  Editor& e_;
  Function& f_;
  BlockId body_;
  std::unordered_set<Value> inside_;
  CountedLoop loop_{};
  Block afterExit_;
  std::unordered_set<Value> linear_;  ///< In the counter, if no check acts.
  std::vector<Value> checks_;
  Value requirements_ = noValue;
  Copier unchecked_{e_, [this](Value original, const Inst& inst) { return withoutCheck(original, inst); }};
};

}  // namespace

void hoistInvariantExits(Kernel& kernel) {
  Function& f = kernel.function;
  Editor e(f);
  bool changed = false;
  e.rewrite([&](const Inst& loop) -> std::optional<Value> {
    if (loop.op != Op::Loop || kernel.has(Op::Loop, loop.imm) || kernel.has(Op::Barrier, loop.imm)) return std::nullopt;
    const Block body = f.blocks[loop.imm];
    const std::unordered_set<Value> inside(body.begin(), body.end());
    const auto isInvariantExit = [&](Value value) {
      const Inst& test = f[value];
      return test.op == Op::If && !inside.contains(test.args[0]) && f.blocks[test.imm + 1].empty() &&
             f.alwaysJumps(test.imm);
    };
    if (f.alwaysJumps(loop.imm) || std::ranges::none_of(body, isInvariantExit)) return std::nullopt;

    Value exits = e.boolean(false);
    for (const Value value : body) exits = isInvariantExit(value) ? e.op(Op::Or, exits, f[value].args[0]) : exits;
    const BlockId branches = e.addNested(Op::If, exits);
    e.appendTo(branches);
    e.add(loop);
    e.appendTo(branches + 1);
    e.appendTo(e.addNested(Op::Loop));
    Copier copier(e);
    for (const Value value : body) {
      if (!isInvariantExit(value)) copier.copy(value);
    }
    changed = true;
    return noValue;
  });
  if (changed) tidy(kernel, "hoist-invariant-exits");
}

bool addUncheckedLoops(Kernel& kernel, Loops loops) {
  bool added = false;
  Editor editor(kernel.function);
  editor.rewrite([&](const Inst& inst) -> std::optional<Value> {
    if (inst.op != Op::Loop || !Versioner(editor, inst.imm).run(loops)) return std::nullopt;
    added = true;
    return noValue;
  });
  simplifyByRanges(kernel);
  if (added) finishPass(kernel, "add-unchecked-loops");
  return added;
}

}  // namespace brcc::lift
