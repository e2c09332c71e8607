#include "core/il/float_atomic.h"

namespace brcc::il {

FloatAddition::Loop FloatAddition::loop() const {
  const auto to = [&](Lane lane) { return Destination{scratch, maskOf(1U << static_cast<unsigned>(lane))}; };
  const Source found{scratch, replicate(Lane::X)}, expected{scratch, replicate(Lane::Y)},
      sum{scratch, replicate(Lane::Z)};
  const Instruction exchange = isShared
                                   ? Instruction{Opcode::LdsReadCmp, to(Lane::X), {address, expected, sum}, memory}
                                   : Instruction{Opcode::UavReadCmp, to(Lane::X), {address, sum, expected}, memory};
  return {{{Opcode::WhileLoop},
           {Opcode::Mov, to(Lane::Y), {found}},
           {Opcode::Add, to(Lane::Z), {expected, addend}},
           exchange,
           {Opcode::IEq, to(Lane::Z), {found, expected}},
           {Opcode::BreakLogicalNz, {}, {sum}},
           {Opcode::EndLoop}}};
}

std::optional<FloatAddition> FloatAddition::at(std::span<const Instruction> code) {
  if (code.size() < std::tuple_size_v<Loop> || code[0].opcode != Opcode::WhileLoop) return std::nullopt;
  const Instruction &add = code[2], &exchange = code[3];
  const FloatAddition addition{exchange.opcode == Opcode::LdsReadCmp, exchange.number, exchange.sources[0],
                               add.sources[1], add.destination.reg};
  const auto isApart = [&](const Source& source) { return source.reg != addition.scratch && !source.reg.isIndexed(); };
  const auto isSame = [](const Instruction& a, const Instruction& b) {
    return a.opcode == b.opcode && a.destination == b.destination && a.sources == b.sources;
  };
  const Loop expected = addition.loop();
  const bool matches = addition.scratch.file == File::Temp && isApart(addition.address) && isApart(addition.addend) &&
                       std::ranges::equal(expected, code.first(expected.size()), isSame);
  return matches ? std::optional(addition) : std::nullopt;
}

}  // namespace brcc::il
