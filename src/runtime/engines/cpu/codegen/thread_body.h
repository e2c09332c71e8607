// One thread's run through a kernel, as scalar code.
#pragma once

#include "runtime/engines/cpu/codegen/body.h"

namespace brcc::cpu {

/// Like `emitBody`, for a kernel without barriers or shared memory. Of `gang` only the builder is used.
void emitThreadBody(Gang& gang, const lift::Kernel& kernel, const Surroundings& surroundings, bool isQuick);

}  // namespace brcc::cpu
