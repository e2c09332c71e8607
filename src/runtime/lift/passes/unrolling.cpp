#include "runtime/lift/passes/unrolling.h"

#include <algorithm>

#include "core/ir/copier.h"
#include "runtime/lift/analyses/indices.h"
#include "runtime/lift/analyses/ranges.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Each attempt may take all its steps, so a large kernel would wait for them.
constexpr unsigned maxAttempts = 12;

/// What the variables that are known hold.
using Variables = std::unordered_map<std::uint64_t, Value>;

/// Runs a loop on values that are known only as sums, and emits what it passes.
class Unroller {
public:
  Unroller(Kernel& kernel, Editor& editor, Variables variables, std::size_t maxSteps)
      : kernel_(kernel), e_(editor), f_(kernel.function), variables_(std::move(variables)), maxSteps_(maxSteps) {}

  /// False if the loop is long, or has a branch that cannot be told.
  bool runLoop(BlockId body) {
    End end = End::Reached;
    while (end == End::Reached || end == End::Continue) end = ++steps_ > maxSteps_ ? End::Unknown : runBlock(body);
    return end == End::Break;
  }

private:
  enum class End : std::uint8_t { Reached, Break, Continue, Unknown };

  End runBlock(BlockId block) {
    for (const Value value : Block(f_.blocks[block])) {
      if (const End end = ++steps_ > maxSteps_ ? End::Unknown : run(value); end != End::Reached) return end;
    }
    return End::Reached;
  }

  End run(Value value) {
    const Inst inst = f_[value];
    if (inst.op == Op::Break) return End::Break;
    if (inst.op == Op::Continue) return End::Continue;
    if (inst.op == Op::Loop) return runLoop(inst.imm) ? End::Reached : End::Unknown;
    if (inst.op == Op::If) {
      const std::optional<bool> isTaken = decide(f_[copier_[inst.args[0]]]);
      return isTaken ? runBlock(inst.imm + !*isTaken) : End::Unknown;
    }
    copier_.copy(value);
    return End::Reached;
  }

  Value emit(const Inst& inst) {
    if (inst.op == Op::Get && variables_.contains(inst.imm)) return variables_[inst.imm];
    if (inst.op == Op::Set) variables_[inst.imm] = inst.args[0];
    // A counter stays one addition from its start.
    const auto step = inst.op == Op::IAdd ? f_.bitsOf(inst.args[1]) : std::nullopt;
    const auto before = step ? f_.bitsOf(f_.operandOf(inst.args[0], Op::IAdd, 1)) : std::nullopt;
    if (!before) return e_.add(inst);
    const Value start = f_[inst.args[0]].args[0];
    return e_.op(Op::IAdd, start, e_.i32(*before + *step));
  }

  /// Two constants, or two natural numbers with the same terms, are ordered as their constants are.
  std::optional<bool> decide(const Inst& test) const {
    const bool asksLess = test.op == Op::SLt || test.op == Op::ULt;
    if (!asksLess && test.op != Op::SGe && test.op != Op::UGe) return std::nullopt;
    const Sum a(f_, test.args[0]), b(f_, test.args[1]);
    if (a.terms.empty() && b.terms.empty() && (test.op == Op::SLt || test.op == Op::SGe))
      return (a.constant < b.constant) == asksLess;
    const auto isNatural = [&](Value value) { return rangeOf(kernel_, value).isNatural(); };
    if (a.terms != b.terms || !std::ranges::all_of(test.operands(), isNatural)) return std::nullopt;
    const bool isLess = static_cast<std::int32_t>(std::int64_t{a.constant} - b.constant) < 0;
    return isLess == asksLess;
  }

  Kernel& kernel_;
  Editor& e_;
  Function& f_;
  Variables variables_;
  std::size_t maxSteps_, steps_ = 0;
  Copier copier_{e_, [this](Value, const Inst& inst) { return emit(inst); }};
};

}  // namespace

void unrollShortLoops(Kernel& kernel, std::size_t maxSteps) {
  Function& f = kernel.function;
  Editor e(f);
  Variables variables;
  Block rebuilt;
  unsigned attempts = 0;
  for (const Value value : Block(f.blocks[Function::entry])) {
    const Inst inst = f[value];
    Block replacement{value};
    if (inst.op == Op::Loop && kernel.has(Op::Fetch, inst.imm) && ++attempts <= maxAttempts) {
      e.appendTo(f.addBlocks(1));
      const bool isUnrolled = Unroller(kernel, e, variables, maxSteps).runLoop(inst.imm);
      Block emitted = std::exchange(f.blocks[e.block()], {});
      if (isUnrolled) replacement = std::move(emitted);
    }
    rebuilt.insert(rebuilt.end(), replacement.begin(), replacement.end());
    if (inst.op == Op::Set) variables[inst.imm] = inst.args[0];
    if (inst.blockCount() != 0) variables.clear();
  }
  if (rebuilt == f.blocks[Function::entry]) return;
  f.blocks[Function::entry] = std::move(rebuilt);
  tidy(kernel, "unroll-short-loops");
}

}  // namespace brcc::lift
