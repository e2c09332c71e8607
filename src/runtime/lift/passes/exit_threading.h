// Jump threading for loop conditions with `&&` and `||`, which arrive as a branch that sets a flag and an exit that
// tests it.
#pragma once

#include "runtime/lift/shader.h"

namespace brcc::lift {

/// Gives each term of such a condition an exit of its own. A loop's counter can then be recognised, and NVIDIA's
/// compiler can unroll the loop.
void threadExits(Code& code);

}  // namespace brcc::lift
