// The registers of IL as IR: a variable for each lane, and the modifiers of operands.
#pragma once

#include <unordered_map>

#include "core/ir/builder.h"
#include "runtime/lift/shader.h"

namespace brcc::lift {

/// `noValue` stands for a lane that an instruction does not produce.
using Lanes = std::array<ir::Value, 4>;

class Registers {
public:
  Registers(const il::Program& program, Shader& shader, ir::Builder& builder);

  /// One lane of a source after its modifiers: an f32 for float data, else an i32.
  ir::Value read(const il::Source& source, il::Data data, unsigned lane);
  ir::Value readDouble(const il::Source& source);

  /// The results with the destination's modifiers and forced lanes, as words; `noValue` where nothing is written.
  Lanes finish(const il::Destination& destination, const Lanes& results);
  void write(const il::Destination& destination, const Lanes& results);

  /// Ends the shader: stores the `o` registers, written or not.
  void storeOutputs(std::span<const il::Output> outputs);

  ir::Value parameter(const Parameter& parameter);

private:
  ir::Variable variableOf(const il::Register& reg, unsigned lane);
  ir::Value indexOf(const il::Register& reg);
  ir::Value word(const il::Register& reg, unsigned lane);
  ir::Value swizzled(const il::Source& source, unsigned lane);
  ir::Value adjusted(const il::Source& source, unsigned lane);
  ir::Value objectIndex();
  ir::Value threadAlong(unsigned axis);
  ir::Value groupAlong(unsigned axis);

  Shader& shader_;
  ir::Builder& b_;
  std::array<std::uint32_t, 3> groupShape_;
  std::unordered_map<std::uint32_t, std::array<std::uint32_t, 4>> literals_;
  std::unordered_map<std::uint32_t, std::uint32_t> arrays_;
  std::unordered_map<std::uint32_t, ir::Variable> temps_, outputs_;  ///< By register * 4 + lane.
};

/// -1, +0 or 1, and 1 for a NaN.
ir::Value signOf(ir::Builder& builder, ir::Value value);

}  // namespace brcc::lift
