// How many vectors of threads run side by side.
#pragma once

#include "engines/cpu/target.h"
#include "lift/shapes.h"

namespace brcc::cpu {

/// 1, 2 or 4, and no more than it takes to hold `maxThreads`.
unsigned chooseParts(const lift::Kernel& kernel, const lift::Shapes& shapes, const Target& target, unsigned maxThreads);

}  // namespace brcc::cpu
