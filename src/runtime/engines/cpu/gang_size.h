// How many vectors of threads run side by side.
#pragma once

#include "runtime/engines/cpu/target.h"
#include "runtime/lift/shapes.h"

namespace brcc::cpu {

/// The most parts that pay in rows, or groups, of `width` threads.
unsigned usefulParts(const Target& target, std::uint32_t width);

/// A power of two. Only a kernel with barriers gets more than are `useful`.
unsigned chooseParts(const lift::Kernel& kernel, const lift::Shapes& shapes, const Target& target, unsigned useful);

}  // namespace brcc::cpu
