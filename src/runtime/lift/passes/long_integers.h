// R7xx's IL computes on a 64-bit integer word by word. This finds the whole operations in such code again.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::lift {

/// For a device that has doubles, in which the integers travel. What it does not recognise stays as it is.
void joinLongIntegers(Kernel& kernel);

}  // namespace brcc::lift
