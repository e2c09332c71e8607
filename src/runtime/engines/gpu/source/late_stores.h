// Moves stores behind the loads that follow them.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::gpu {

/// A driver moves no load above a store that has a test or may share its buffer, and so waits for each in turn.
void storeLate(lift::Kernel& kernel);

}  // namespace brcc::gpu
