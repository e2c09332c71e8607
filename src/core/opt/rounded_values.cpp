#include "core/opt/rounded_values.h"

#include <bit>
#include <cmath>
#include <utility>

namespace brcc::opt {
namespace {

using namespace ir;

/// Doubles and 64-bit integers have no instructions for it. They are rounded by adding a number that leaves no bits for
/// a fraction, or by integer operations on their words.
bool mayRound(const Function& function, const Inst& inst) {
  if ((inst.op >= Op::Floor && inst.op <= Op::RoundEven) || inst.op == Op::FToS || inst.op == Op::FToU ||
      inst.op == Op::Sample)
    return true;
  if (inst.op == Op::FAdd && inst.type == Type::F64)
    return std::abs(std::bit_cast<double>(function.bitsOf(inst.args[1]).value_or(0))) >= 0x1p52;
  return inst.op >= Op::IAdd && inst.op <= Op::Not;
}

}  // namespace

std::vector<bool> findRoundedValues(const Function& function) {
  std::vector<std::vector<Value>> assigned(function.variables.size());
  std::vector<Value> work;
  function.walk(Function::entry, [&](Value value) {
    const Inst& inst = function[value];
    if (inst.op == Op::Set) assigned[inst.imm].push_back(inst.args[0]);
    if (mayRound(function, inst)) work.insert(work.end(), inst.operands().begin(), inst.operands().end());
  });
  std::vector<bool> isRounded(function.insts.size());
  while (!work.empty()) {
    const Value value = work.back();
    work.pop_back();
    const Inst& inst = function[value];
    // A comparison of reals that are nearly equal may go either way.
    if (isRounded[value] || inst.type == Type::Bool) continue;
    isRounded[value] = true;
    work.insert(work.end(), inst.operands().begin(), inst.operands().end());
    if (inst.op != Op::Get) continue;
    for (const Value source : std::exchange(assigned[inst.imm], {})) work.push_back(source);
  }
  return isRounded;
}

}  // namespace brcc::opt
