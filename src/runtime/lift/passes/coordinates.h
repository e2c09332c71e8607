// IL addresses streams by floats. These functions find the integers behind them.
#pragma once

#include "runtime/lift/shader.h"

namespace brcc::lift {

/// Replaces conversions of floats that are exact functions of integers, and turns every sample into a read.
void foldCoordinates(Code& code);

/// Brings a coordinate of a read between 0 and `last`.
ir::Value clampedCoordinate(const Code& code, ir::Factory& factory, ir::Value coordinate, ir::Value last);

}  // namespace brcc::lift
