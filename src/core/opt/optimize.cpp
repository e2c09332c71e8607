#include "core/opt/passes.h"

namespace brcc::opt {

void optimize(ir::Function& function) {
  // A round ends by exposing work for the next. Two are nearly always enough, and a bound keeps the time linear.
  constexpr int maxRounds = 4;
  for (int round = 1;; ++round) {
    const std::size_t branches = function.blocks.size();
    promoteVariables(function);
    simplify(function);
    removeDeadCode(function);
    if (round == maxRounds) break;
    const bool split = splitArrays(function);
    const bool flattened = flattenBranches(function);
    if (!split && !flattened && (round > 1 || branches == 1)) break;
  }
  if (hoistInvariants(function)) simplify(function);
}

}  // namespace brcc::opt
