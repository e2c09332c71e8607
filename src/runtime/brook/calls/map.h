// Runs a kernel that is not a reduction.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

void runMap(Call& call, const brook::ArgumentInfo* info);

/// Gives a stream argument its surface, on a stand-in for its elements if they cannot be bound where they are.
/// Throws if it is not on the same device as `leading`.
void placeArgument(Call& call, Argument& argument, const Argument& leading);

}  // namespace brcc::runtime
