// Copies between regions of one shape and the same fields, whatever their strides. They do not overlap.
#pragma once

#include "runtime/brook/streams/region.h"

namespace brcc::runtime {

/// Both are in the host's reach. It throws if either is damaged.
void copyOnHost(const Region& source, const Region& target);

/// Both are on one device, which runs general shaders.
void copyByKernel(const Region& source, const Region& target);

/// Asked for each copy that either could make. A kernel is faster, but must be compiled first.
bool paysToCopyByKernel(const Region& source);

}  // namespace brcc::runtime
