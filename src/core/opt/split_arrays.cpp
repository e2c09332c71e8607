#include <map>
#include <tuple>

#include "core/opt/passes.h"

namespace brcc::opt {

bool splitArrays(ir::Function& function) {
  using namespace ir;
  if (function.arrays.empty()) return false;

  std::vector<Value> accesses;
  std::vector<bool> mustStay(function.arrays.size());
  function.walk(Function::entry, [&](Value value) {
    const Inst& inst = function[value];
    if (inst.op != Op::LoadArray && inst.op != Op::StoreArray) return;
    const Inst& index = function[inst.args[0]];
    if (index.op != Op::Const || index.imm >= function.arrays[inst.imm]) mustStay[inst.imm] = true;
    accesses.push_back(value);
  });

  std::map<std::tuple<std::uint64_t, Value, unsigned>, Variable> words;
  for (const Value value : accesses) {
    Inst& inst = function[value];
    if (mustStay[inst.imm]) continue;
    const auto [word, isNew] = words.try_emplace({inst.imm, inst.args[0], inst.lane});
    if (isNew) word->second = function.addVariable(Type::I32);
    inst.op = inst.op == Op::LoadArray ? Op::Get : Op::Set;
    inst.imm = word->second;
    inst.lane = 0;
    inst.args = {inst.args[1]};
  }
  return !words.empty();
}

}  // namespace brcc::opt
