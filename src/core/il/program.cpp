#include "core/il/program.h"

#include <algorithm>

namespace brcc::il {

bool usesGlobalBuffer(const Program& program) {
  auto isGlobal = [](const auto& operand) { return operand.reg.file == File::Global; };
  return std::ranges::any_of(program.instructions, [&](const Instruction& instruction) {
    return isGlobal(instruction.destination) || std::ranges::any_of(instruction.sources, isGlobal);
  });
}

}  // namespace brcc::il
