#include "runtime/lift/analyses/counted_loops.h"

#include <algorithm>
#include <unordered_set>

namespace brcc::lift {

using namespace ir;

std::map<Variable, Value> stepsIn(const Function& f, BlockId body) {
  std::map<Variable, Value> steps;
  f.walk(body, [&](Value value) {
    if (f[value].op != Op::Set) return;
    const Inst& sum = f[f[value].args[0]];
    const bool adds = (sum.op == Op::IAdd || sum.op == Op::FAdd) && f[sum.args[0]].op == Op::Get &&
                      f[sum.args[0]].imm == f[value].imm;
    Value& known = steps.try_emplace(f[value].imm, sum.args[1]).first->second;
    if (!adds || known != sum.args[1]) known = noValue;
  });
  return steps;
}

std::optional<CountedLoop> countedLoopOf(const Function& f, BlockId body) {
  std::unordered_set<Value> inside;
  f.walk(body, [&](Value value) { inside.insert(value); });
  const std::map<Variable, Value> steps = stepsIn(f, body);
  const Block& block = f.blocks[body];
  for (auto exit = block.begin(); exit != block.end(); ++exit) {
    const Inst& branch = f[*exit];
    if (branch.op != Op::If || f.blocks[branch.imm].empty() || f[f.blocks[branch.imm].back()].op != Op::Break) continue;
    const bool isNegated = f[branch.args[0]].op == Op::Not;
    const Value condition = isNegated ? f[branch.args[0]].args[0] : branch.args[0];
    const Inst& test = f[condition];
    const bool asksLess = test.op == Op::SLt || test.op == Op::ULt || test.op == Op::FLt;
    if (!asksLess && test.op != Op::SGe && test.op != Op::UGe && test.op != Op::FGe) continue;
    const bool includesBound = asksLess != isNegated;
    const Value counter = test.args[includesBound], bound = test.args[!includesBound];
    const auto step = f[counter].op == Op::Get && inside.contains(counter) ? steps.find(f[counter].imm) : steps.end();
    if (step == steps.end() || step->second == noValue || inside.contains(step->second) || inside.contains(bound))
      continue;
    // Each sum starts from the value that was tested.
    const bool hasOneRead = std::ranges::none_of(inside, [&](Value value) {
      return f[value].op == Op::Set && f[value].imm == step->first && f[f[value].args[0]].args[0] != counter;
    });
    if (!hasOneRead) continue;
    const auto onlyMoves = [&](Value value) {
      return value == condition || value == branch.args[0] || f[value].op == Op::Get || f[value].op == Op::Set ||
             f[value].op == Op::Break;
    };
    const bool isTestedFirst =
        std::all_of(block.begin(), exit, onlyMoves) && std::ranges::all_of(f.blocks[branch.imm], onlyMoves);
    return CountedLoop{
        *exit,        condition, counter, bound, step->second, includesBound, test.op == Op::ULt || test.op == Op::UGe,
        isTestedFirst};
  }
  return std::nullopt;
}

}  // namespace brcc::lift
