// Writes out short loops over memory whose exits can be told in advance, as those of a reduction's small block can.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::opencl {

/// A driver might unroll them too, but only after their loads could have been joined into vectors.
void unrollShortLoops(lift::Kernel& kernel);

}  // namespace brcc::opencl
