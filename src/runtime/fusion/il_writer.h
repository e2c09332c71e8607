// Writes the instructions of an IL program, and names what they need.
#pragma once

#include <functional>

#include "core/il/program.h"
#include "runtime/device/device.h"

namespace brcc::fusion {

/// One lane of a register that has no swizzle yet, in all four.
inline il::Source laneOf(const il::Source& vector, il::Lane lane) { return {vector.reg, il::replicate(lane)}; }

class IlWriter {
public:
  explicit IlWriter(il::Program& program) : program_(program) {}

  il::Register newTemp() { return il::Register::of(il::File::Temp, temps_++); }
  std::uint32_t newArray(std::uint32_t size);
  std::uint32_t newFunction() { return functions_++; }
  il::Source literal(const device::ConstantSlot& value);
  il::Source literal(std::uint32_t value) { return literal({value, value, value, value}); }

  void add(const il::Instruction& instruction) { program_.instructions.push_back(instruction); }
  il::Source op(il::Opcode opcode, const il::Source& a, const il::Source& b = {});
  void move(const il::Destination& destination, const il::Source& source);
  void move(const il::Register& reg, const il::Source& source) { move(il::Destination{reg}, source); }
  void call(std::uint32_t function) { add({.opcode = il::Opcode::Call, .number = function}); }

  /// What `write` adds becomes a function. It may make others meanwhile.
  std::uint32_t function(const std::function<void()>& write);
  /// Puts the functions after the main code.
  void finish();

  /// Lane x of the first, and lane y of the second.
  il::Source pair(const il::Source& x, const il::Source& y);
  /// What `v0` holds at that pixel.
  il::Source centreOf(const il::Source& pixel);
  /// What a sample gives of an element that was stored from `value`.
  il::Source throughMemory(il::Source value, device::Format format);

private:
  il::Source real(float value);

  il::Program& program_;
  std::vector<il::Instruction> finished_;
  std::uint32_t temps_ = 0, functions_ = 0;
};

}  // namespace brcc::fusion
