// IL registers hold untyped words. This pass finds the floats, doubles and conditions in them again.
#pragma once

#include "runtime/lift/shader.h"

namespace brcc::lift {

/// A GPU that changes the sign of a double may change other bits of a NaN too.
enum class Doubles : std::uint8_t { AreReals, MayBeIntegers };

/// Gives variables and selects the type of what passes through them. Says whether it changed anything; if so, it has
/// left casts for the optimiser to cancel.
bool retype(Code& code, Doubles doubles = Doubles::AreReals);

}  // namespace brcc::lift
