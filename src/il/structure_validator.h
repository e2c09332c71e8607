// The part of validation that concerns blocks and calls.
#pragma once

#include "il/diagnostic.h"
#include "il/program.h"

namespace brcc::il {

void validateStructure(const Program& program, Diagnostics& diagnostics);

}  // namespace brcc::il
