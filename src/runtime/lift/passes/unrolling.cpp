#include "runtime/lift/passes/unrolling.h"

#include <algorithm>

#include "core/ir/copier.h"
#include "core/opt/fold.h"
#include "runtime/lift/analyses/indices.h"
#include "runtime/lift/analyses/ranges.h"
#include "runtime/lift/analyses/shapes.h"
#include "runtime/lift/analyses/siblings.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Each attempt may take all its steps, so a large kernel would wait for them.
constexpr unsigned maxAttempts = 12;

/// What the variables that are known hold.
using Variables = std::unordered_map<std::uint64_t, Value>;

struct Policy {
  std::size_t maxSteps;
  bool goesDeep;  ///< Into branches and into loops that stay; and a loop's own branches may stay.
  std::function<bool(BlockId body)> gains;
};

bool hasAny(const Function& f, BlockId block, auto test) {
  bool found = false;
  f.walk(block, [&](Value value) { found |= test(f[value]); });
  return found;
}

/// Runs a loop on values that are known only as sums, and emits what it passes.
class Unroller {
public:
  Unroller(Code& code, Editor& editor, Variables variables, const Policy& policy)
      : code_(code),
        e_(editor),
        f_(code.function),
        variables_(std::move(variables)),
        maxSteps_(policy.maxSteps),
        keepsBranches_(policy.goesDeep) {}

  /// False if the loop is long, or has a branch that cannot be told and cannot be kept.
  bool runLoop(BlockId body) {
    End end = End::Continue;
    while (end == End::Continue)
      end = ++steps_ > maxSteps_ ? End::Unknown : runAll(Block(f_.blocks[body]), End::Continue);
    return end == End::Break;
  }

private:
  enum class End : std::uint8_t { Reached, Break, Continue, Unknown };

  /// `atEnd` is what it means to reach their end.
  End runAll(std::span<const Value> values, End atEnd) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (++steps_ > maxSteps_) return End::Unknown;
      const Inst inst = f_[values[i]];
      const std::optional<bool> isTaken = inst.op == Op::If ? decide(f_[copier_[inst.args[0]]]) : std::nullopt;
      End end = End::Reached;
      if (isTaken) {
        // A branch inside it may continue, and then needs the rest.
        if (continues(inst)) return runAll(followedBy(inst.imm + !*isTaken, values.subspan(i + 1)), atEnd);
        end = runAll(Block(f_.blocks[inst.imm + !*isTaken]), End::Reached);
      } else if (inst.op == Op::If) {
        if (continues(inst)) return keepBranch(inst, values.subspan(i + 1), atEnd);
        end = keepBranch(inst, {}, End::Reached);
      } else {
        end = run(values[i]);
      }
      if (end != End::Reached) return end;
    }
    return atEnd;
  }

  End run(Value value) {
    const Inst inst = f_[value];
    if (inst.op == Op::Break) return End::Break;
    if (inst.op == Op::Continue) return End::Continue;
    if (inst.op == Op::Loop) return runLoop(inst.imm) ? End::Reached : End::Unknown;
    copier_.copy(value);
    return End::Reached;
  }

  bool continues(const Inst& branch) const {
    return code_.has(Op::Continue, branch.imm) || code_.has(Op::Continue, branch.imm + 1);
  }

  Block followedBy(BlockId block, std::span<const Value> rest) const {
    Block both = f_.blocks[block];
    both.insert(both.end(), rest.begin(), rest.end());
    return both;
  }

  /// Each side runs on into `rest`, and both must end alike. What they leave the same in a variable stays known.
  End keepBranch(const Inst& branch, std::span<const Value> rest, End atEnd) {
    if (!keepsBranches_) return End::Unknown;
    const BlockId outer = e_.block(), sides = e_.addNested(Op::If, copier_[branch.args[0]]);
    Variables other = variables_;
    std::array<End, 2> ends{};
    for (unsigned side = 0; side < 2; ++side) {
      e_.appendTo(sides + side);
      ends[side] = runAll(followedBy(branch.imm + side, rest), atEnd);
      std::swap(variables_, other);
    }
    e_.appendTo(outer);
    std::erase_if(variables_, [&](const auto& known) { return other[known.first] != known.second; });
    return ends[0] == ends[1] ? ends[0] : End::Unknown;
  }

  Value emit(const Inst& inst) {
    if (inst.op == Op::Get && variables_.contains(inst.imm)) return variables_[inst.imm];
    if (inst.op == Op::Set) variables_[inst.imm] = inst.args[0];
    if (const Value constant = opt::foldToConstant(f_, inst)) return constant;
    // A counter stays one addition from its start.
    const auto step = inst.op == Op::IAdd ? f_.bitsOf(inst.args[1]) : std::nullopt;
    const auto before = step ? f_.bitsOf(f_.operandOf(inst.args[0], Op::IAdd, 1)) : std::nullopt;
    if (!before) return e_.add(inst);
    const Value start = f_[inst.args[0]].args[0];
    return e_.op(Op::IAdd, start, e_.i32(*before + *step));
  }

  /// Two natural numbers with the same terms are ordered as their constants are.
  std::optional<bool> decide(const Inst& test) const {
    if (test.op == Op::Const) return test.imm != 0;
    const bool asksLess = test.op == Op::SLt || test.op == Op::ULt;
    if (!asksLess && test.op != Op::SGe && test.op != Op::UGe) return std::nullopt;
    const Sum a(f_, test.args[0]), b(f_, test.args[1]);
    const auto isNatural = [&](Value value) { return rangeOf(code_, value).isNatural(); };
    if (a.terms != b.terms || !std::ranges::all_of(test.operands(), isNatural)) return std::nullopt;
    const bool isLess = static_cast<std::int32_t>(std::int64_t{a.constant} - b.constant) < 0;
    return isLess == asksLess;
  }

  Code& code_;
  Editor& e_;
  Function& f_;
  Variables variables_;
  std::size_t maxSteps_, steps_ = 0;
  bool keepsBranches_;
  Copier copier_{e_, [this](Value, const Inst& inst) { return emit(inst); }};
};

/// Says whether it unrolled any.
bool unrollIn(Code& code, BlockId block, const Policy& policy, unsigned& attempts) {
  Function& f = code.function;
  Editor e(f);
  Variables variables;
  Block rebuilt;
  bool changed = false;
  for (const Value value : Block(f.blocks[block])) {
    const Inst inst = f[value];
    Block replacement{value};
    bool isUnrolled = false;
    if (inst.op == Op::Loop && policy.gains(inst.imm) && attempts != 0) {
      --attempts;
      const BlockId unrolled = f.addBlocks(1);
      e.appendTo(unrolled);
      changed |= isUnrolled = Unroller(code, e, variables, policy).runLoop(inst.imm);
      Block emitted = std::exchange(f.blocks[unrolled], {});
      if (isUnrolled) replacement = std::move(emitted);
    }
    for (unsigned i = 0; i < inst.blockCount() && policy.goesDeep && !isUnrolled; ++i)
      changed |= unrollIn(code, inst.imm + i, policy, attempts);
    rebuilt.insert(rebuilt.end(), replacement.begin(), replacement.end());
    if (inst.op == Op::Set) variables[inst.imm] = inst.args[0];
    for (unsigned i = 0; i < inst.blockCount(); ++i)
      f.walk(inst.imm + i, [&](Value inner) {
        if (f[inner].op == Op::Set) variables.erase(f[inner].imm);
      });
  }
  f.blocks[block] = std::move(rebuilt);
  return changed;
}

bool isArrayAccess(const Inst& inst) { return inst.op == Op::LoadArray || inst.op == Op::StoreArray; }

/// By array: whether it is small, and its indices are made of constants and counters alone.
std::vector<bool> findPromotableArrays(const Function& f) {
  constexpr std::uint32_t mostSlots = 64;
  std::vector<bool> isPromotable, varies(f.insts.size()), variableVaries(f.variables.size());
  isPromotable.reserve(f.arrays.size());
  for (const std::uint32_t slots : f.arrays) isPromotable.push_back(slots <= mostSlots);
  for (bool changed = true; std::exchange(changed, false);) {
    f.walk(Function::entry, [&](Value value) {
      const Inst& inst = f[value];
      const bool isArithmetic = has(inst.op, Pure) && !has(inst.op, HasImm) && !inst.operands().empty();
      varies[value] = inst.op == Op::Get ? variableVaries[inst.imm]
                                         : !isArithmetic || std::ranges::any_of(inst.operands(),
                                                                                [&](Value arg) { return varies[arg]; });
      if (isArrayAccess(inst) && varies[inst.args[0]]) isPromotable[inst.imm] = false;
      if (inst.op == Op::Set && varies[inst.args[0]] && !variableVaries[inst.imm])
        variableVaries[inst.imm] = changed = true;
    });
  }
  return isPromotable;
}

}  // namespace

void unrollArrayLoops(Code& code) {
  // Enough for a product of matrices of 4 by 4. A large shader takes long to compile as it is.
  constexpr std::size_t maxSteps = 2000, largestShader = 4000;
  const Function& f = code.function;
  if (f.arrays.empty() || f.size() > largestShader) return;
  const std::vector<bool> isPromotable = findPromotableArrays(f);
  const auto walksArray = [&](const Inst& inst) {
    return isArrayAccess(inst) && isPromotable[inst.imm] && !f.isConstant(inst.args[0]);
  };
  const auto gains = [&](BlockId body) { return hasAny(f, body, walksArray); };
  unsigned attempts = 2 * maxAttempts;
  if (!unrollIn(code, Function::entry, {maxSteps, true, gains}, attempts)) return;
  verifyAfter("unroll-array-loops", f);
  optimize(code.function);
  finishPass(code, "unroll-array-loops");
}

void unrollShortLoops(Kernel& kernel, std::size_t maxSteps) {
  const auto gains = [&](BlockId body) { return kernel.has(Op::Fetch, body); };
  unsigned attempts = maxAttempts;
  if (unrollIn(kernel, Function::entry, {maxSteps, false, gains}, attempts)) tidy(kernel, "unroll-short-loops");
}

void unrollStencils(Kernel& kernel, std::size_t maxSteps) {
  if (!kernel.has(Op::Loop)) return;
  const Shapes shapes = findShapes(kernel, Axis::Columns, 1);
  const auto gathers = [&](const Inst& inst) { return isAccess(inst.op) && shapes[inst.args[0]].isVarying; };
  const auto gains = [&](BlockId body) {
    return kernel.has(Op::Fetch, body) && !hasAny(kernel.function, body, gathers);
  };
  unsigned attempts = maxAttempts;
  if (unrollIn(kernel, Function::entry, {maxSteps, true, gains}, attempts)) tidy(kernel, "unroll-short-loops");
}

}  // namespace brcc::lift
