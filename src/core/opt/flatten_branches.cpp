#include <algorithm>
#include <optional>
#include <utility>

#include "core/opt/passes.h"

namespace brcc::opt {
namespace {

using namespace ir;

/// Beyond these, running both branches costs more than the branch did.
constexpr unsigned maxOperations = 3;
constexpr std::size_t maxInstructions = 32;

struct Choice {
  Variable variable;
  std::uint32_t pack;
  std::array<Value, 2> values{};  ///< From each branch; `noValue` keeps the old value.
};

class Flattener {
public:
  Flattener(Function& function, const Flattening& rules) : function_(function), rules_(rules) {}

  bool run(BlockId id) {
    bool changed = false;
    for (const Value value : std::exchange(function_.blocks[id], {})) {
      const Inst inst = function_[value];
      for (unsigned i = 0; i < inst.blockCount(); ++i) changed |= run(inst.imm + i);
      if (auto choices = inst.op == Op::If && rules_.suits(inst) ? choicesOf(inst) : std::nullopt) {
        flatten(inst, *choices, function_.blocks[id]);
        changed = true;
      } else {
        function_.blocks[id].push_back(value);
      }
    }
    return changed;
  }

private:
  /// What the `if` assigns, if it does nothing else that matters.
  std::optional<std::vector<Choice>> choicesOf(const Inst& branch) const {
    if (function_.blocks[branch.imm].size() + function_.blocks[branch.imm + 1].size() > maxInstructions) return {};
    std::vector<Choice> choices;
    unsigned operations = 0;
    std::uint32_t lastPack = 0;
    for (unsigned side = 0; side < 2; ++side) {
      for (const Value value : function_.blocks[branch.imm + side]) {
        const Inst& inst = function_[value];
        auto choice = std::ranges::find(choices, inst.imm, &Choice::variable);
        if (inst.op == Op::Set) {
          if (choice == choices.end()) choice = choices.insert(choice, {static_cast<Variable>(inst.imm), inst.pack});
          choice->values[side] = inst.args[0];
        } else if (inst.op == Op::Get) {
          if (choice != choices.end() && choice->values[side] != noValue) return {};
        } else {
          operations += inst.pack == 0 || inst.pack != std::exchange(lastPack, inst.pack);
          const bool isCheap = has(inst.op, Pure) && !has(inst.op, Costly) && !has(inst.op, Observed);
          if (operations > rules_.maxOperations || !(isCheap || rules_.mayAlwaysRun(inst))) return {};
        }
      }
    }
    return choices;
  }

  void flatten(const Inst& branch, std::vector<Choice>& choices, Block& target) {
    for (unsigned side = 0; side < 2; ++side) {
      for (const Value value : std::exchange(function_.blocks[branch.imm + side], {})) {
        if (function_[value].op != Op::Set) target.push_back(value);
      }
    }
    const auto append = [&](Inst inst) {
      inst.origin = branch.origin;
      return target.emplace_back(function_.create(inst));
    };
    for (Choice& choice : choices) {
      for (Value& value : choice.values) {
        if (value != noValue) continue;
        value = append({.op = Op::Get, .type = function_.variables[choice.variable], .imm = choice.variable});
      }
    }
    // The selects take over the packs of the Sets, so that vectors stay vectors.
    for (Choice& choice : choices) {
      choice.values[0] = append({.op = Op::Select,
                                 .type = function_.variables[choice.variable],
                                 .args = {branch.args[0], choice.values[0], choice.values[1]},
                                 .pack = choice.pack});
    }
    for (const Choice& choice : choices) {
      append({.op = Op::Set, .args = {choice.values[0]}, .imm = choice.variable, .pack = choice.pack});
    }
  }

  Function& function_;
  const Flattening& rules_;
};

}  // namespace

bool flattenBranches(ir::Function& function) {
  return flattenBranchesBy(function,
                           {maxOperations, [](const Inst&) { return true; }, [](const Inst&) { return false; }});
}

bool flattenBranchesBy(ir::Function& function, const Flattening& rules) {
  return Flattener(function, rules).run(ir::Function::entry);
}

}  // namespace brcc::opt
