// Turns divergent control flow that holds a barrier into straight code, as a SIMD machine runs it.
//
// Every thread of the group then runs both sides of such a branch, and every round of such a loop. The variable
// `active_` says whether the thread would really be there, and guards each of its effects. A loop ends when a vote
// finds no thread active. Branches and loops inside that hold no barrier and no jump stay as they are, under one guard.
#include "core/ir/editor.h"
#include "core/opt/divergence.h"
#include "runtime/lift/passes/lockstep.h"

namespace brcc::lift {
namespace {

using namespace ir;

constexpr std::uint32_t voteMemory = 2;  ///< After the shader's own two shared memories.

class Predication {
public:
  explicit Predication(Kernel& kernel)
      : kernel_(kernel),
        f_(kernel.function),
        e_(f_),
        diverges_(opt::findDivergentValues(f_)),
        replacements_(f_.insts.size(), noValue) {}

  bool run() {
    visitUniform(Function::entry);
    if (votes_) clearVotesFirst();
    return active_.has_value();
  }

private:
  bool holds(const Inst& nest, auto isWanted) const {
    for (unsigned i = 0; i < nest.blockCount(); ++i)
      if (isWanted(nest.imm + i)) return true;
    return false;
  }
  bool holdsBarrier(const Inst& nest) const {
    return holds(nest, [&](BlockId block) { return kernel_.has(Op::Barrier, block); });
  }
  /// One that leaves the `If`.
  bool holdsJump(const Inst& inst) const {
    const auto jumps = [&](Value value) { return has(f_[value].op, Terminator) || holdsJump(f_[value]); };
    return inst.op == Op::If &&
           holds(inst, [&](BlockId block) { return std::ranges::any_of(f_.blocks[block], jumps); });
  }

  /// For a block that all threads of the group run, or none.
  void visitUniform(BlockId block) {
    for (const Value value : std::exchange(f_.blocks[block], {})) {
      const Inst inst = f_[value];
      e_.appendTo(block);
      if (diverges_[value] && holdsBarrier(inst)) {
        if (!active_) active_ = f_.addVariable(Type::Bool);
        setActive(e_.boolean(true));
        predicate(value);
        continue;
      }
      f_.blocks[block].push_back(value);
      for (unsigned i = 0; i < inst.blockCount(); ++i) visitUniform(inst.imm + i);
    }
  }

  Value active() { return e_.get(*active_); }
  void setActive(Value condition) { e_.set(*active_, condition); }
  void keep(Value value) { f_.blocks[e_.block()].push_back(value); }

  void predicateBlock(BlockId block) {
    for (const Value value : std::exchange(f_.blocks[block], {})) predicate(value);
  }

  void replaceOperands(Value value) {
    for (Value& operand : f_[value].operands())
      if (replacements_[operand] != noValue) operand = replacements_[operand];
  }

  void predicate(Value value) {
    replaceOperands(value);
    const Inst inst = f_[value];
    if (inst.blockCount() != 0 && (holdsBarrier(inst) || holdsJump(inst)))
      return inst.op == Op::If ? predicateIf(inst) : predicateLoop(inst);
    if (inst.blockCount() != 0 || inst.op == Op::Atomic) return guard(value);
    if (has(inst.op, Terminator)) {
      if (inst.op == Op::Continue) e_.set(continued_, e_.op(Op::Or, e_.get(continued_), active()));
      return setActive(e_.boolean(false));
    }
    if (inst.op == Op::Set) return e_.set(inst.imm, e_.op(Op::Select, active(), inst.args[0], e_.get(inst.imm)));
    if (inst.op == Op::Fetch || inst.op == Op::Load || inst.op == Op::Store) {
      const Value isValid = e_.op(Op::And, inst.args[1], active());
      f_[value].args[1] = isValid;
    }
    keep(value);
  }

  /// Runs the instruction only in active threads.
  void guard(Value value) {
    for (unsigned i = 0; i < f_[value].blockCount(); ++i)
      f_.walk(f_[value].imm + i, [&](Value nested) { replaceOperands(nested); });
    const BlockId outer = e_.appendTo(e_.addNested(Op::If, active()));
    keep(value);
    const std::optional<Variable> result =
        f_[value].type != Type::Void ? std::optional(f_.addVariable(f_[value].type)) : std::nullopt;
    if (result) e_.set(*result, value);
    e_.appendTo(outer);
    if (result) replacements_[value] = e_.get(*result);
  }

  void predicateIf(const Inst& branch) {
    const Value entered = active();
    setActive(e_.op(Op::And, entered, branch.args[0]));
    predicateBlock(branch.imm);
    const Value endedThen = active();
    setActive(e_.op(Op::And, entered, e_.op(Op::Not, branch.args[0])));
    predicateBlock(branch.imm + 1);
    setActive(e_.op(Op::Or, active(), endedThen));
  }

  void predicateLoop(const Inst& loop) {
    const Value entered = active();
    const Variable outerContinued = std::exchange(continued_, f_.addVariable(Type::Bool));
    const BlockId outer = e_.appendTo(e_.addNested(Op::Loop));
    e_.set(continued_, e_.boolean(false));
    predicateBlock(loop.imm);
    setActive(e_.op(Op::Or, active(), e_.get(continued_)));
    e_.appendTo(e_.addNested(Op::If, e_.op(Op::Not, isAnyActive())));
    e_.op(Op::Break);
    e_.appendTo(outer);
    continued_ = outerContinued;
    setActive(entered);
  }

  /// Active threads store the vote's number. Votes take two words in turn, so that one barrier keeps each apart from
  /// the next that uses its word.
  Value isAnyActive() {
    if (!votes_) {
      votes_ = {kernel_.memories.size(), f_.addVariable(Type::I32)};
      kernel_.memories.push_back({Space::Shared, voteMemory, {.lanes = 1}, 2});
    }
    const Value number = e_.op(Op::IAdd, e_.get(votes_->count), e_.i32(1));
    e_.set(votes_->count, number);
    const Value word = e_.op(Op::And, number, e_.i32(1));
    e_.access(Op::Store, votes_->memory, 0, word, active(), number);
    e_.op(Op::Barrier);
    return e_.op(Op::IEq, e_.access(Op::Load, votes_->memory, 0, word, e_.boolean(true)), number);
  }

  void clearVotesFirst() {
    const Block rest = std::exchange(f_.blocks[Function::entry], {});
    e_.appendTo(Function::entry);
    const Value isFirst = e_.op(Op::IEq, e_.op(Op::ThreadInGroup), e_.i32(0));
    for (unsigned word = 0; word < 2; ++word) e_.access(Op::Store, votes_->memory, 0, e_.i32(word), isFirst, e_.i32(0));
    e_.op(Op::Barrier);
    for (const Value value : rest) keep(value);
  }

  struct Votes {
    std::size_t memory;
    Variable count;
  };

  Kernel& kernel_;
  Function& f_;
  Editor e_;
  std::vector<bool> diverges_;
  std::vector<Value> replacements_;  ///< For the results of atomics, which leave their guard through a variable.
  std::optional<Variable> active_;
  Variable continued_ = 0;  ///< Whether the thread waits for the next round of the innermost predicated loop.
  std::optional<Votes> votes_;
};

}  // namespace

bool predicateBarriers(Kernel& kernel) { return kernel.has(Op::Barrier) && Predication(kernel).run(); }

}  // namespace brcc::lift
