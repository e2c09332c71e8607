// Runs a kernel with `vout` parameters: count what each thread pushes, scan the counts, and write.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// Gives each `vout` stream new storage, and returns the threads that ran.
Box runWithVout(Call& call, const brook::ArgumentInfo* info);

}  // namespace brcc::runtime
