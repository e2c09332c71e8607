// An initialiser of a local array arrives as a store for each element.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::lift {

/// Turns each long run of stores of constants to consecutive private elements into a loop.
bool rollUpFills(Kernel& kernel);

}  // namespace brcc::lift
