// OpenCL C has no atomic addition of floats.
#pragma once

#include "runtime/engines/opencl/source/expressions.h"
#include "runtime/lift/kernel.h"

namespace brcc::opencl {

/// If the kernel needs them, defines `add_global_float` and `add_local_float`, which take and give words.
std::string floatAdditionsFor(const lift::Kernel& kernel, const Dialect& dialect);

}  // namespace brcc::opencl
