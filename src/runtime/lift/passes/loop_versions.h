// Copies of loops without the tests that can be made once, before them.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::lift {

/// A loop that runs up to a constant of the launch is likely to be long enough to pay for a test before it.
enum class Loops : std::uint8_t { All, BoundByLaunch };

/// An exit whose condition never changes keeps the loads after it from starting early. An innermost loop with such
/// exits gets a copy without them, which runs if none is taken.
void hoistInvariantExits(Kernel& kernel);

/// Gives a short innermost loop an unrolled copy without the clamps and range tests of its indices, which runs if its
/// first and last iterations need none. Says whether there was such a loop.
/// Parameters and memories keep their numbers.
bool addUncheckedLoops(Kernel& kernel, Loops loops = Loops::All);

}  // namespace brcc::lift
