// Runs a reduction.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

void runReduction(Call& call);

}  // namespace brcc::runtime
