// Runs a call whose arguments have all been pushed, and turns any failure into an error of its outputs.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// A kernel with a `reduce` argument runs as a reduction. `info` may be null.
void run(Call& call, const brook::ArgumentInfo* info);

/// Runs a reduction as a scan. `first` is the first result of an exclusive one, as the host lays it out, or else null.
void runAsScan(Call& call, const void* first);

}  // namespace brcc::runtime
