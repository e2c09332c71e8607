// Random shaders whose results do not depend on the order of their threads.
#pragma once

#include "engines/harness.h"

namespace brcc::test {

/// They favour what the engines treat specially: indices that are nearly consecutive, and threads that part.
Job randomJob(std::uint32_t seed);

}  // namespace brcc::test
