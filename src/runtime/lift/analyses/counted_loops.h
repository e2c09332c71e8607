// Induction variables, and the loops that one of them ends.
#pragma once

#include <map>
#include <optional>

#include "core/ir/ir.h"

namespace brcc::lift {

/// For each variable that the loop sets: the one value that each `Set` adds to it, or else `noValue`. It may be a
/// float, since old programs count in those.
std::map<ir::Variable, ir::Value> stepsIn(const ir::Function& function, ir::BlockId body);

/// A loop with `if (counter >= bound) break`, or `>`, where the bound and the counter's step do not change.
struct CountedLoop {
  ir::Value exit, test, counter, bound, step;
  bool includesBound, isUnsigned;
  bool isTestedFirst;  ///< Only the test sees the value that ends the loop.
};

std::optional<CountedLoop> countedLoopOf(const ir::Function& function, ir::BlockId body);

}  // namespace brcc::lift
