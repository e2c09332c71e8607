// From IL text to a program.
#pragma once

#include <optional>
#include <string_view>

#include "core/il/diagnostic.h"
#include "core/il/program.h"
#include "core/il/syntax.h"

namespace brcc::il {

/// Reads and validates any text. A program is returned exactly if no error was added to `diagnostics`.
/// Macros and composite instructions are expanded.
std::optional<Program> read(std::string_view text, Diagnostics& diagnostics, Syntax syntax = Syntax::Extended);

}  // namespace brcc::il
