// How many vectors of threads run side by side.
#pragma once

#include "engines/cpu/target.h"
#include "lift/shapes.h"

namespace brcc::cpu {

/// The largest gang that rows of `width` threads would not leave mostly idle.
unsigned usefulGangSize(const Target& target, std::uint32_t width);

/// 1, 2 or 4.
unsigned chooseParts(const lift::Kernel& kernel, const lift::Shapes& shapes, const Target& target, unsigned maxThreads);

}  // namespace brcc::cpu
