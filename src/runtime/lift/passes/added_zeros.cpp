#include "runtime/lift/passes/added_zeros.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Whether the result is the same for either zero, and for every NaN.
bool hidesSign(Op op) {
  return op == Op::ToIndex || op == Op::FToS || op == Op::FToU || op == Op::FEq || op == Op::FNe || op == Op::FLt ||
         op == Op::FGe;
}

/// Whether the sign of a zero operand decides at most the sign of a zero result.
bool passesSignOn(Op op) {
  return op == Op::FAdd || op == Op::FSub || op == Op::FMul || op == Op::FMulZero || op == Op::FMad ||
         op == Op::FMadZero || op == Op::FNeg || op == Op::Floor || op == Op::Select || op == Op::Set;
}

/// By value: whether the program's results can depend on the sign that it has when it is zero.
std::vector<bool> findVisibleSigns(const Function& f) {
  std::vector<bool> isVisible(f.insts.size());
  std::vector<std::vector<Value>> stored(f.variables.size());
  std::vector<Value> work;
  const auto reachOperands = [&](const Inst& inst) {
    for (const Value operand : inst.operands()) work.push_back(operand);
  };
  f.walk(Function::entry, [&](Value value) {
    const Inst& inst = f[value];
    if (inst.op == Op::Set) stored[inst.imm].push_back(inst.args[0]);
    if (!hidesSign(inst.op) && !passesSignOn(inst.op)) reachOperands(inst);
  });
  while (!work.empty()) {
    const Value value = work.back();
    work.pop_back();
    if (isVisible[value]) continue;
    isVisible[value] = true;
    const Inst& inst = f[value];
    if (passesSignOn(inst.op)) reachOperands(inst);
    if (inst.op != Op::Get) continue;
    work.insert(work.end(), stored[inst.imm].begin(), stored[inst.imm].end());
    stored[inst.imm].clear();
  }
  return isVisible;
}

bool addsZero(const Function& f, const Inst& inst) { return inst.op == Op::FAdd && f.bitsOf(inst.args[1]) == 0; }

/// Removes each `set` of what its variable already holds, so that the loop is seen not to change the variable.
void removeIdleSets(Function& f, BlockId body) {
  std::vector<Value> held(f.variables.size(), noValue);
  Block kept;
  for (const Value value : f.blocks[body]) {
    const Inst& inst = f[value];
    if (inst.op == Op::Set && held[inst.imm] == inst.args[0]) continue;
    if (inst.op == Op::Get) held[inst.imm] = value;
    if (inst.op == Op::Set) held[inst.imm] = inst.args[0];
    for (unsigned i = 0; i < inst.blockCount(); ++i) {
      f.walk(inst.imm + i, [&](Value inner) {
        if (f[inner].op == Op::Set) held[f[inner].imm] = noValue;
      });
    }
    kept.push_back(value);
  }
  f.blocks[body] = std::move(kept);
}

}  // namespace

bool removeAddedZeros(Function& function) {
  const std::vector<bool> isVisible = findVisibleSigns(function);
  bool removed = false;
  function.walk(Function::entry, [&](Value value) {
    Inst& user = function[value];
    for (Value& operand : user.operands()) {
      if (isVisible[operand] || !addsZero(function, function[operand])) continue;
      operand = function[operand].args[0];
      removed = true;
    }
  });
  if (!removed) return false;
  std::vector<BlockId> loops;
  function.walk(Function::entry, [&](Value value) {
    if (function[value].op == Op::Loop) loops.push_back(function[value].imm);
  });
  for (const BlockId body : loops) removeIdleSets(function, body);
  return true;
}

}  // namespace brcc::lift
