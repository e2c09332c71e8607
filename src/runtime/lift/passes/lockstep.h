// Gives a hand-written compute shader the order of memory accesses that it has on a Radeon.
//
// The 64 threads of a wavefront finish each instruction before any starts the next, so programs let them exchange
// values with no barrier. Our engines keep no such order, but they have barriers for a whole group, and a group in
// lockstep is one valid way to run its wavefronts in lockstep. So two passes do it:
//
// 1. `insertBarriers` puts a barrier between each two accesses by which two threads might reach one word.
// 2. `predicateBarriers` makes every thread of the group reach every barrier, as engines require.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::lift {

/// `buffersOverlap` says that `g[]` and the UAVs are not all different memory. Returns whether it changed anything.
bool insertBarriers(Kernel& kernel, bool buffersOverlap);

/// Returns whether any barrier was in control flow that differs between threads.
bool predicateBarriers(Kernel& kernel);

}  // namespace brcc::lift
