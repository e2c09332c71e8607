#include "runtime/lift/analyses/siblings.h"

#include <map>
#include <tuple>

namespace brcc::lift {
namespace {

using namespace ir;

using Element = std::tuple<std::uint64_t, Value, Value>;

Element elementOf(const Inst& access) { return {access.imm, access.args[0], access.args[1]}; }

void group(const Function& function, BlockId block, std::vector<Siblings>& groups) {
  std::map<Element, Value> firstLoads;
  Value lastStore = noValue;
  for (const Value value : function.blocks[block]) {
    const Inst& inst = function[value];
    for (unsigned i = 0; i < inst.blockCount(); ++i) group(function, inst.imm + i, groups);
    if (inst.op == Op::Fetch || inst.op == Op::Load) {
      groups[firstLoads.try_emplace(elementOf(inst), value).first->second].push_back(value);
    } else if (inst.op == Op::Store) {
      if (lastStore != noValue && elementOf(function[lastStore]) == elementOf(inst))
        groups[value].swap(groups[lastStore]);
      groups[value].push_back(value);
    }
    if (has(inst.op, Pure) || inst.op == Op::Get || inst.op == Op::Set) continue;
    lastStore = inst.op == Op::Store ? value : noValue;
    if (has(inst.op, Writes)) firstLoads.clear();
  }
}

}  // namespace

std::vector<Siblings> groupAccesses(const Function& function) {
  std::vector<Siblings> groups(function.insts.size());
  group(function, Function::entry, groups);
  return groups;
}

}  // namespace brcc::lift
