// The syntax of declarations.
#pragma once

#include "core/il/program.h"
#include "core/il/scanner.h"

namespace brcc::il {

/// Reads the `dcl_...` statement on `line` into the program.
void readDeclaration(Scanner& scanner, std::uint32_t line, Program& program);

}  // namespace brcc::il
