// Turns short branches whose threads diverge into selects.
//
// A gang mostly runs both sides of such a branch anyway. As selects they need no masks and no tests of whether any
// thread is running, their loads are plain vectors, and their values can be narrow.
#pragma once

#include "runtime/engines/cpu/target.h"
#include "runtime/lift/kernel.h"

namespace brcc::cpu {

/// Every read of the kernel must be inside its stream on any path, which those of a reduction are not.
void flattenDivergentBranches(lift::Kernel& kernel, const Target& target);

}  // namespace brcc::cpu
