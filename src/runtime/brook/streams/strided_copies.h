// Copies between regions of one shape and the same fields, whatever their strides. They do not overlap.
#pragma once

#include "runtime/brook/streams/region.h"

namespace brcc::runtime {

/// Both are in the host's reach. It throws if either is damaged.
void copyOnHost(const Region& source, const Region& target);

/// Both are on one device, which runs general shaders.
void copyByKernel(const Region& source, const Region& target);
/// The same, from one element as the host lays it out. It goes with the launch, so the host does not wait.
void fillByKernel(const Region& target, const std::byte* element);

/// Whether fusion could put a kernel that writes to it off with the calls of a loop, which any other copy interrupts.
bool mayBeWrittenInBands(const Region& target);

/// Asked for each copy that either could make. A kernel is faster, but must be compiled first.
bool paysToCopyByKernel(const Region& source);
/// Whether a copy within a device had better be a launch, which the device replays with the others of its loop.
bool paysToReplayCopy(const Region& source);

}  // namespace brcc::runtime
