#pragma once

#include "programs/program.h"

namespace brcc::programs {

/// A seed gives the same program on every machine, and its results do not depend on the order of any threads.
Program generate(unsigned seed, bool isCrowded);

}  // namespace brcc::programs
