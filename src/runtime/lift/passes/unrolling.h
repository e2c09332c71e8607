// Writes out short loops whose exits can be told in advance, such as a stencil's or a small reduction's.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::lift {

/// Those that walk through small local arrays, which then become variables, as in a product of matrices.
void unrollArrayLoops(Code& code);

/// Those over streams. A back end might unroll them too, but only after their loads could have been shared or joined
/// into vectors. One loop may run `maxSteps` instructions, those that then fold away included.
void unrollShortLoops(Kernel& kernel, std::size_t maxSteps);

/// Those in which neighbouring threads read the same element or neighbouring ones, which makes each load cheap. They
/// may have branches of their own, and branches and other loops around them.
void unrollStencils(Kernel& kernel, std::size_t maxSteps);

}  // namespace brcc::lift
