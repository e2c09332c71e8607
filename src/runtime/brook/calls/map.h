// Runs a kernel that is not a reduction.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// Only the passes that tally run, or else only the others. Gives the threads that ran.
Box runMap(Call& call, const brook::ArgumentInfo* info, bool tallies = false);

}  // namespace brcc::runtime
