// Runs a kernel with `vout` parameters: count what each thread pushes, scan the counts, and write.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// Gives each `vout` stream new storage.
void runWithVout(Call& call, const brook::ArgumentInfo* info);

}  // namespace brcc::runtime
