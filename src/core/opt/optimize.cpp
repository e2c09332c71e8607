#include <algorithm>

#include "core/ir/verifier.h"
#include "core/opt/passes.h"

namespace brcc::opt {
namespace {

/// A round ends by exposing work for the next. Two are nearly always enough, and a bound keeps the time linear.
constexpr int maxRounds = 4;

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
    // Folding a branch away lets more variables be promoted.
    const bool mayHaveFoldedBranches = round == 1 && function.blocks.size() > 1;
    run(promoteVariables);
    run(simplify);
    run(removeDeadCode);
    if (round == maxRounds) break;
    const bool split = run(splitArrays);
    const bool flattened = run(flattenBranches);
    if (!split && !flattened && !mayHaveFoldedBranches) break;
  }
  if (run(hoistInvariants)) run(simplify);
}

void optimizeInexactly(ir::Function& function, Verification verification) {
  const Runner run(function, verification);
  if (run(relaxFloatingPoint)) run(removeDeadCode);
}

}  // namespace brcc::opt
