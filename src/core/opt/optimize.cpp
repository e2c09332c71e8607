#include <algorithm>

#include "core/ir/verifier.h"
#include "core/opt/passes.h"

namespace brcc::opt {
namespace {

/// A round ends by exposing work for the next. Two are nearly always enough, but a math routine on a constant loses its
/// branches one after another. A bound keeps the time linear.
constexpr int maxRounds = 16;

std::size_t countBranches(const ir::Function& function) {
  std::size_t count = 0;
  if (function.blocks.size() > 1)
    function.walk(ir::Function::entry, [&](ir::Value value) { count += function[value].op == ir::Op::If; });
  return count;
}

class Runner {
public:
  Runner(ir::Function& function, Verification verification) : function_(function), verification_(verification) {}

  bool operator()(bool (*pass)(ir::Function&)) const {
    const bool changed = pass(function_);
    if (verification_ == Verification::On)
      ir::requireValid(function_, std::ranges::find(passTable, pass, &Pass::run)->name);
    return changed;
  }

private:
  ir::Function& function_;
  Verification verification_;
};

}  // namespace

void optimize(ir::Function& function, Verification verification) {
  const Runner run(function, verification);
  for (int round = 1;; ++round) {
    run(promoteVariables);
    const std::size_t branches = countBranches(function);
    run(simplify);
    run(removeDeadCode);
    if (round == maxRounds) break;
    const bool split = run(splitArrays);
    const bool flattened = run(flattenBranches);
    // Folding a branch away lets more variables be promoted.
    if (!split && !flattened && countBranches(function) == branches) break;
  }
  if (run(hoistInvariants)) run(simplify);
}

void optimizeInexactly(ir::Function& function, bool isReduction, Verification verification) {
  const Runner run(function, verification);
  if (run(shareReciprocals) && run(simplify)) run(removeDeadCode);
  if (!isReduction) run(relaxExtremes);
  if (run(relaxFloatingPoint)) run(removeDeadCode);
}

}  // namespace brcc::opt
