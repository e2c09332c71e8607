// Threads that each walk through memory: loads whose index moves by a constant from one iteration to the next.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::lift {

/// A prediction, which ignores clamps and wrapping. An engine that relies on it tests it.
struct Walk {
  std::int32_t step = 0;    ///< In elements; 0 if the index stays or jumps.
  bool isDownRows = false;  ///< The step is from a pixel to the one below it, for a load that no loop moves.
};

/// By the value of each `fetch`. The innermost loop in which the index changes counts.
std::vector<Walk> findWalks(const Kernel& kernel);

}  // namespace brcc::lift
