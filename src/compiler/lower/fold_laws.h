// Finds out which laws a reduction's body keeps, by lowering it on chosen elements and letting the optimiser compute.
#pragma once

#include "compiler/lower/lower.h"

namespace brcc::lower {

/// Warns if two groupings of a few sample elements give different results.
void checkAssociative(const sema::Function& reduction, MathLibrary& library, Diagnostics& diagnostics);

/// True only if swapping the two operands leaves the same computation, or the same choice of the lesser or the greater.
bool isCommutative(const sema::Function& reduction, MathLibrary& library, Diagnostics& diagnostics);

}  // namespace brcc::lower
