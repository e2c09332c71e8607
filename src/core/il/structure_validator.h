// The part of validation that concerns blocks and calls.
#pragma once

#include "core/il/diagnostic.h"
#include "core/il/program.h"

namespace brcc::il {

void validateStructure(const Program& program, Diagnostics& diagnostics);

}  // namespace brcc::il
