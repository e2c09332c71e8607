// IL addresses streams by floats. These functions find the integers behind them.
#pragma once

#include "runtime/lift/shader.h"

namespace brcc::lift {

/// Replaces conversions of floats that are exact functions of integers, and gives every sample integer coordinates:
/// its operands become `stof` or `utof` of an index that is still to be clamped.
void foldCoordinates(Code& code);

/// The index behind an operand of a sample, after `foldCoordinates`.
ir::Value indexUnder(ir::Factory& factory, ir::Value coordinate);
/// The same, from 0 to `last`.
ir::Value clampedIndexUnder(ir::Factory& factory, ir::Value coordinate, ir::Value last);

/// An element's index that the shader splits into a column and a row.
struct LinearIndex {
  ir::Value index;
  bool isSigned;  ///< If so, a negative index names the first element.
  Parameter rowLength;
};

/// The index behind the coordinates of a sample, after `foldCoordinates`.
std::optional<LinearIndex> linearIndexOf(const Code& code, const ir::Inst& sample);

}  // namespace brcc::lift
