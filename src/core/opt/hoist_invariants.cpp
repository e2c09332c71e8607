#include <algorithm>
#include <utility>

#include "core/opt/passes.h"

namespace brcc::opt {
namespace {

using namespace ir;

class Hoister {
public:
  explicit Hoister(Function& function)
      : function_(function), definedIn_(function.insts.size()), setIn_(function.variables.size()) {}

  /// Inner loops go first, so that what leaves one can leave the next.
  bool run(BlockId id) {
    bool changed = false;
    for (const Value value : std::exchange(function_.blocks[id], {})) {
      const Inst& inst = function_[value];
      for (unsigned i = 0; i < inst.blockCount(); ++i) changed |= run(inst.imm + i);
      if (inst.op == Op::Loop && mayRepeat(inst.imm)) changed |= hoistOutOf(value, function_.blocks[id]);
      function_.blocks[id].push_back(value);
    }
    return changed;
  }

private:
  /// A long `switch` is a loop that runs once. Hoisting its cases would only make each of them run.
  bool mayRepeat(BlockId body) const { return !function_.alwaysJumps(body) || continues(body); }

  bool continues(BlockId id) const {
    return std::ranges::any_of(function_.blocks[id], [&](Value value) {
      const Inst& inst = function_[value];
      return inst.op == Op::Continue || (inst.op == Op::If && (continues(inst.imm) || continues(inst.imm + 1)));
    });
  }

  bool hoistOutOf(Value loop, Block& before) {
    loop_ = loop;
    function_.walk(function_[loop].imm, [&](Value value) {
      definedIn_[value] = loop;
      if (function_[value].op == Op::Set) setIn_[function_[value].imm] = loop;
    });
    const std::size_t size = before.size();
    sweep(function_[loop].imm, false, before);
    return before.size() != size;
  }

  void sweep(BlockId id, bool isConditional, Block& before) {
    bool maySkip = isConditional;
    std::erase_if(function_.blocks[id], [&](Value value) {
      const Inst& inst = function_[value];
      if (inst.op == Op::If) {
        sweep(inst.imm, true, before);
        sweep(inst.imm + 1, true, before);
        maySkip = true;
      }
      if (!isInvariant(inst) || (maySkip && has(inst.op, Observed)) || (isConditional && has(inst.op, Costly))) {
        return false;
      }
      definedIn_[value] = noValue;
      before.push_back(value);
      return true;
    });
  }

  bool isInvariant(const Inst& inst) const {
    if (inst.op == Op::Get) return setIn_[inst.imm] != loop_;
    return has(inst.op, Pure) &&
           std::ranges::none_of(inst.operands(), [&](Value arg) { return definedIn_[arg] == loop_; });
  }

  Function& function_;
  Value loop_ = noValue;
  std::vector<Value> definedIn_;  ///< By instruction: the latest loop found to hold it.
  std::vector<Value> setIn_;      ///< By variable, likewise.
};

}  // namespace

bool hoistInvariants(ir::Function& function) { return Hoister(function).run(ir::Function::entry); }

}  // namespace brcc::opt
