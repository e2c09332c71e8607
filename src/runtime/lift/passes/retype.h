// IL registers hold untyped words. This pass finds the floats, doubles, 64-bit integers and conditions in them again.
#pragma once

#include "runtime/lift/shader.h"

namespace brcc::lift {

/// Gives variables and selects the type of what passes through them. Says whether it changed anything; if so, it has
/// left casts for the optimiser to cancel.
bool retype(Code& code);

}  // namespace brcc::lift
