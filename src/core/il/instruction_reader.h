// The syntax of an instruction.
#pragma once

#include <array>

#include "core/il/program.h"
#include "core/il/scanner.h"

namespace brcc::il {

struct ReadInstruction {
  Instruction instruction;
  /// The `_aoffimmi(u, v, w)` of a fetch, which `Instruction` has no place for.
  std::array<float, 2> texelOffset{};
};

/// `_prec`, after an instruction of that spelling, forbids regrouping, which no engine does.
void skipPrecise(Scanner& scanner, std::string_view spelling);
ReadInstruction readInstruction(Scanner& scanner);

}  // namespace brcc::il
