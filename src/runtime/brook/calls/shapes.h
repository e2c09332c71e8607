// Brings the streams that a pixel addresses to the shape of the leading output.
#pragma once

#include "runtime/brook/calls/domain.h"

namespace brcc::runtime {

/// Whether each thread has one element of the argument, at its own pixel.
bool isAddressedByPixel(const Argument& argument, const Argument& leading);

/// Cuts a larger output down, or marks an input as resized. Throws if neither serves.
void matchShape(Call& call, Argument& argument, const Argument& leading);

/// For a shader that cannot be edited: makes a resized copy stand in for an input. A single row is left for
/// `repeatRow`.
void substituteResized(Call& call, Argument& input, const Region& wanted);

/// Makes every row of a surface its first.
void repeatRow(Surface& surface, const Extent& shape);

/// Notes, for the check engine, the inputs whose size the user probably did not mean.
void noteOddShapes(Call& call, const Argument& leading, const Domain& domain);

}  // namespace brcc::runtime
