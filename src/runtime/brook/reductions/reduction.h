// Runs a reduction.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// The order of the folds depends on the shapes and the device alone, so the result is the same on every run.
void runReduction(Call& call);

}  // namespace brcc::runtime
