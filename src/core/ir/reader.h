// Reads what printer.h writes, so that a pass can be tried on a function that a person wrote. See docs/internals/ir.md.
#pragma once

#include "core/ir/ir.h"

namespace brcc::ir {

/// Throws std::invalid_argument, with the line's number, unless the text is a valid function.
Function read(std::string_view text);

}  // namespace brcc::ir
