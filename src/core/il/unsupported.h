// The parts of IL that are left out.
#pragma once

#include "core/il/scanner.h"

namespace brcc::il {

/// Fails on the word that comes next, and says why if the guide has it. `what` is "instruction" or "declaration".
[[noreturn]] void refuseWord(const Scanner& scanner, std::string_view what);

}  // namespace brcc::il
