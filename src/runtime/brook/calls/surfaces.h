// How a Radeon's shaders see a stream: as a rectangle of texels, into which address translation folds one that has more
// axes or is too long. Such shaders run on `check`, and on any device for a kernel that has no general form.
#pragma once

#include <memory_resource>

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// If so, element i is at (i % width, i / width) instead of at its own x and y.
bool isTranslated(const Region& region);

/// Otherwise a copy must stand in for it.
bool hasSurface(const Region& region);
device::View surfaceOf(const Region& region, unsigned field);

/// The rectangles of the leading output's surface that hold exactly the domain's elements.
std::pmr::vector<Box> pixelsOf(const Box& domain, const Region& leading, std::pmr::memory_resource* memory);

/// For arguments that have surfaces. Throws if no technique suits them.
const brook::TechniqueData& chooseRadeonsTechnique(Call& call, const brook::KernelDescData& kernel,
                                                   const Argument& leading);

}  // namespace brcc::runtime
