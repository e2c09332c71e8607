// Diagnostics as text: position, message, source line and caret, then the macros and includes that led there.
#pragma once

#include <string>

#include "support/diagnostics.h"

namespace brcc {

std::string render(const Diagnostics& diagnostics, const SourceManager& sources, bool useColour);

}  // namespace brcc
