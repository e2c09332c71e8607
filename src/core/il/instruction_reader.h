// The syntax of instructions and their operands.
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

Register readRegister(Scanner& scanner);
Destination readDestination(Scanner& scanner);
ReadInstruction readInstruction(Scanner& scanner);

}  // namespace brcc::il
