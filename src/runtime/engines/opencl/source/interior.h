// Most threads of a stencil are far from the edges of its streams, and need no clamps.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::opencl {

/// Gives a stencil without loops a second copy for those threads. There, samples that reach one element by different
/// ways share its load, and what is computed from it. Returns the branch that then ends the kernel, whose first block
/// is the copy, or else `noValue`. Nothing before the branch has an effect.
ir::Value addInteriorCopy(lift::Kernel& kernel);

}  // namespace brcc::opencl
