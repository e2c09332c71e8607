#include "core/il/program.h"

#include <algorithm>

namespace brcc::il {

bool usesGlobalBuffer(const Program& program) {
  auto isGlobal = [](const auto& operand) { return operand.reg.file == File::Global; };
  return std::ranges::any_of(program.instructions, [&](const Instruction& instruction) {
    return isGlobal(instruction.destination) || std::ranges::any_of(instruction.sources, isGlobal);
  });
}

std::optional<std::uint32_t> uavOf(const Instruction& instruction) {
  const bool asksForSize = instruction.opcode == Opcode::BufInfo && instruction.variant != 0;
  return asksForSize || accessesUav(instruction.opcode) ? std::optional(instruction.number) : std::nullopt;
}

bool usesUav(const Program& program, std::uint32_t number) {
  return std::ranges::count(program.instructions, std::optional(number), uavOf) != 0;
}

}  // namespace brcc::il
