// Programs for Radeons unroll their loops by hand, often far past what another GPU's instruction cache holds.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::opencl {

/// Where the body of a long loop repeats the same instructions, runs them as an inner loop.
void rerollLongLoops(lift::Kernel& kernel);

}  // namespace brcc::opencl
