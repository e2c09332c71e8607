#pragma once

#include "programs/model.h"

namespace brcc::programs {

/// Makes the program's calls through the stubs, on the engine that `BRT_RUNTIME` names.
Outcome execute(const Program& program);

}  // namespace brcc::programs
