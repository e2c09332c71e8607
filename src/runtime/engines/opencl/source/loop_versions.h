// Takes the clamps and range tests of indices out of counted loops.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::opencl {

/// Gives a short innermost loop an unrolled copy without them, which runs if its first and last iterations need none.
/// Says whether there was such a loop.
bool addUncheckedLoops(lift::Kernel& kernel);

}  // namespace brcc::opencl
