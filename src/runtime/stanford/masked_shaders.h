// Makes any kernel's shaders obey a write mask, as a depth test did, and say which threads wrote.
#pragma once

#include "brook/KernelDesc.h"

namespace brcc::stanford {

/// The kernel with two more arguments, from number `firstArgument` on. The first is a stream of `uint`s: a thread
/// whose element is not 0 does nothing. The second is an output that gets a 1 from each thread that ran to its end.
const brook::KernelDescData& maskedForm(const brook::KernelDescData& kernel, int firstArgument);

}  // namespace brcc::stanford
