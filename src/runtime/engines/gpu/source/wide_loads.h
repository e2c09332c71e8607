// Reads runs of elements as vectors, where each thread has a run of its own.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::gpu {

/// A GPU serves a load with one access for each cache line that its threads touch, however few bytes they take. So
/// consecutive elements that a block reads come from the aligned vectors that cover them, and are shifted into place.
/// The vectors are a second memory of the same stream, which must start its buffer.
void widenLoads(lift::Kernel& kernel);

bool hasLoadsToWiden(lift::Kernel& kernel);

}  // namespace brcc::gpu
