// A rough estimate of what a thread costs, in a gang and alone.
#pragma once

#include "runtime/lift/analyses/shapes.h"
#include "runtime/lift/analyses/walks.h"

namespace brcc::cpu {

struct Costs {
  float ganged = 0, alone = 0;  ///< In cycles.
  bool hasUnevenLoops = false;
  bool mayGather = false;  ///< Whether some index is only likely to have a stride.
  /// The access or uneven loop on which a gang loses most by not working as a vector, if it loses half its time so.
  ir::Value bottleneck = ir::noValue;
};

/// `lanes` is the number of threads that share a vector.
Costs estimateCosts(const lift::Kernel& kernel, const lift::Shapes& shapes, const std::vector<lift::Walk>& walks,
                    unsigned lanes);

}  // namespace brcc::cpu
