// Brings the streams that a pixel addresses to the shape of the leading output.
#pragma once

#include "runtime/brook/calls/domain.h"

namespace brcc::runtime {

/// Whether each thread has one element of the argument, at its own pixel.
bool isAddressedByPixel(const Argument& argument, const Argument& leading);

/// Cuts a larger output down, or marks an input as resized. Throws if neither serves.
void matchShape(Call& call, Argument& argument, const Argument& leading);

/// Makes a resized input a view of the wanted shape, along the axes where it has one element or a whole number of them
/// for each position. A general shader stretches the others as it reads; for any other, a copy stands in.
void resize(Call& call, Argument& input, const Region& wanted, bool isGeneral);

/// Notes, for the check engine, the inputs whose size the user probably did not mean.
void noteOddShapes(Call& call, const Argument& leading, const Box& domain);

}  // namespace brcc::runtime
