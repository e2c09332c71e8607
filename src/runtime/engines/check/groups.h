// Runs the groups of a compute shader.
#pragma once

#include "runtime/engines/check/thread.h"

namespace brcc::check {

void runGroups(Environment& environment);

}  // namespace brcc::check
