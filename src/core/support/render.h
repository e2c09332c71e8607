// Diagnostics as text: position, message, source line and caret, then the macros and includes that led there.
#pragma once

#include <string>

#include "core/support/diagnostics.h"

namespace brcc {

/// Items are checked on first use, so they are not reported in the order of the text.
std::vector<const Diagnostic*> inSourceOrder(const Diagnostics& diagnostics, const SourceManager& sources);

std::string render(const Diagnostics& diagnostics, const SourceManager& sources, bool useColour);

}  // namespace brcc
