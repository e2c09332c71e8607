// The rules that a program keeps, beyond its syntax.
#pragma once

#include "core/il/diagnostic.h"
#include "core/il/program.h"

namespace brcc::il {

/// In a program without errors: everything used is declared once and is within `limits`; operands suit their
/// instruction and stage; blocks nest, and `break` and `continue` have something to leave; a switch starts with a
/// label, and its labels are distinct and directly inside it; calls name functions and do not recurse.
void validate(const Program& program, Diagnostics& diagnostics);

}  // namespace brcc::il
