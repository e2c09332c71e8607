// The instructions of IL that are defined by others, as macros that need no `mdef`.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/il/opcode.h"
#include "core/il/scanner.h"

namespace brcc::il {

struct Composite {
  enum Flag : std::uint8_t {
    Evergreen = 1,     ///< R7xx lacks it.
    Extension = 2,     ///< AMD's assembler lacks this spelling.
    GivesMatrix = 4,   ///< It writes its destination and the three registers after it.
    GivesNothing = 8,  ///< It has no destination.
  };

  std::string_view spelling;
  Data source;
  std::uint8_t sources;
  std::uint8_t flags;
  /// IL from in0, in1, ... to out0. `%` stands for the controls after the spelling, and `#` for the number in them.
  std::string_view body;
  std::uint8_t lanes = 0xF;  ///< Those that it gives.
  std::uint8_t rows = 1;     ///< Its last source is the first of this many registers, each an input.

  bool is(Flag flag) const { return (flags & flag) != 0; }
};

std::span<const Composite> allComposites();

/// The one whose spelling comes next, or null.
const Composite* findComposite(const Scanner& scanner);

}  // namespace brcc::il
