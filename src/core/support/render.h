// Diagnostics as text: position, message, source line and caret, then the macros and includes that led there.
#pragma once

#include <string>

#include "core/support/diagnostics.h"

namespace brcc {

/// Items are checked on first use, so they are not reported in the order of the text.
std::vector<const Diagnostic*> inSourceOrder(const Diagnostics& diagnostics, const SourceManager& sources);

/// `file:line:column:`, or the `file(line,column):` that Visual Studio's error list reads.
enum class PositionForm : std::uint8_t { Gnu, Msvc };

struct Presentation {
  bool hasColour = false;
  PositionForm positions = PositionForm::Gnu;
};

std::string render(const Diagnostics& diagnostics, const SourceManager& sources, Presentation presentation = {});

}  // namespace brcc
