// IL to IR, instruction by instruction, with every call inlined.
#pragma once

#include "runtime/lift/shader.h"

namespace brcc::lift {

/// Fills in the function and the sizes of groups and of shared memory.
Shader translateInstructions(const il::Program& program);

}  // namespace brcc::lift
