#include "runtime/fusion/il_writer.h"

#include <bit>
#include <utility>

namespace brcc::fusion {

using il::Opcode;
using il::Source;
using il::Write;

std::uint32_t IlWriter::newArray(std::uint32_t size) {
  const std::uint32_t number = program_.indexedTemps.size();
  program_.indexedTemps.push_back({number, size});
  return number;
}

Source IlWriter::literal(const device::ConstantSlot& value) {
  std::vector<il::Literal>& literals = program_.literals;
  const std::uint32_t number = std::ranges::find(literals, value, &il::Literal::value) - literals.begin();
  if (number == literals.size()) literals.push_back({number, value});
  return {il::Register::of(il::File::Literal, number)};
}

Source IlWriter::real(float value) { return literal(std::bit_cast<std::uint32_t>(value)); }

Source IlWriter::op(Opcode opcode, const Source& a, const Source& b) {
  const il::Register result = newTemp();
  add({.opcode = opcode, .destination = {result}, .sources = {a, b}});
  return {result};
}

void IlWriter::move(const il::Destination& destination, const Source& source) {
  add({.opcode = Opcode::Mov, .destination = destination, .sources = {source}});
}

std::uint32_t IlWriter::function(const std::function<void()>& write) {
  const std::uint32_t number = newFunction();
  std::vector<il::Instruction> outer =
      std::exchange(program_.instructions, {{.opcode = Opcode::Func, .number = number}});
  write();
  finished_.insert(finished_.end(), program_.instructions.begin(), program_.instructions.end());
  program_.instructions = std::move(outer);
  return number;
}

void IlWriter::finish() {
  program_.instructions.insert(program_.instructions.end(), finished_.begin(), finished_.end());
}

Source IlWriter::pair(const Source& x, const Source& y) {
  const Source both = op(Opcode::Mov, x);
  move({both.reg, il::maskOf(2)}, y);
  return both;
}

Source IlWriter::centreOf(const Source& pixel) {
  const Source centre = op(Opcode::Add, op(Opcode::IToF, pixel), real(0.5F));
  program_.instructions.back().destination.mask = {Write::Result, Write::Result, Write::Zero, Write::One};
  return centre;
}

Source IlWriter::throughMemory(Source value, device::Format format) {
  using enum device::Channel;
  if (format.isNormalized()) {
    const Source one = real(format.rawOne());
    const Source limited = op(Opcode::MinIeee, op(Opcode::MaxIeee, value, real(0)), real(1));
    const Source raw = op(Opcode::FToI, op(Opcode::Add, op(Opcode::MulIeee, limited, one), real(0.5F)));
    value = op(Opcode::Div, op(Opcode::IToF, raw), one);
  } else if (format.channel != Word) {
    const Source spareBits = literal(32 - 8 * format.channelBytes());
    const bool isSigned = format.channel == Int8 || format.channel == Int16;
    value = op(isSigned ? Opcode::IShr : Opcode::UShr, op(Opcode::IShl, value, spareBits), spareBits);
  }
  for (unsigned lane = format.lanes; lane < 4; ++lane)
    value.swizzle[lane] = format.lanes == 1 ? value.swizzle[0] : lane == 3 ? il::Lane::One : il::Lane::Zero;
  return op(Opcode::Mov, value);
}

}  // namespace brcc::fusion
