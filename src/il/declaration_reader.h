// The syntax of declarations.
#pragma once

#include "il/program.h"
#include "il/scanner.h"

namespace brcc::il {

/// Reads the `dcl_...` statement on `line` into the program.
void readDeclaration(Scanner& scanner, std::uint32_t line, Program& program);

}  // namespace brcc::il
