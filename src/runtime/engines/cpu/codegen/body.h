// One gang's run through a kernel, with masks where its threads part.
#pragma once

#include "runtime/engines/cpu/codegen/accesses.h"

namespace brcc::cpu {

/// Emits the body at the gang's insertion point, with its variables in stack slots. A barrier is only a fence.
void emitBody(Gang& gang, const lift::Kernel& kernel, const lift::Shapes& shapes, const Surroundings& surroundings);

}  // namespace brcc::cpu
