// Copies of loops without the tests that can be made once, before them.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::lift {

enum class Loops : std::uint8_t {
  BoundByLaunch,  ///< Those that run up to a constant of the launch, and so are likely to pay for a test before them.
  All,
  AlsoUnchecked,  ///< Even those whose checks the interior has removed, so that their loads too go in batches.
};

/// An exit whose condition never changes keeps the loads after it from starting early. An innermost loop with such
/// exits gets a copy without them, which runs if none is taken.
void hoistInvariantExits(Kernel& kernel);

/// Gives a short innermost loop an unrolled copy without the clamps and range tests of its indices, which runs if its
/// first and last iterations need none. Says whether there was such a loop.
/// Parameters and memories keep their numbers.
bool addUncheckedLoops(Kernel& kernel, Loops loops = Loops::All);

}  // namespace brcc::lift
