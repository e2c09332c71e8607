// How many vectors of threads run side by side.
#pragma once

#include "runtime/engines/cpu/target.h"
#include "runtime/lift/analyses/shapes.h"
#include "runtime/lift/analyses/walks.h"

namespace brcc::cpu {

/// The most parts that pay in rows, or groups, of `width` threads.
std::uint8_t usefulParts(const Target& target, std::uint32_t width);

/// A power of two. Only a kernel with barriers gets more than are `useful`.
std::uint8_t chooseParts(const lift::Kernel& kernel, const lift::Shapes& shapes, const Target& target, unsigned useful,
                         const std::vector<lift::Walk>& walks);

}  // namespace brcc::cpu
