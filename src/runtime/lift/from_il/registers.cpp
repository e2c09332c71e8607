#include "runtime/lift/from_il/registers.h"

#include <cmath>

#include "core/support/assert.h"

namespace brcc::lift {

using ir::Op;
using ir::Value;

namespace {

constexpr std::uint32_t oneAsWord = 0x3F800000;

bool negates(const il::Source& source, unsigned lane) { return (source.negate >> lane & 1) != 0; }

}  // namespace

Value signOf(ir::Builder& b, Value value) {
  const Value unlessNegative = b.op(Op::Select, b.op(Op::FEq, value, b.f32(0)), b.f32(0), b.f32(1));
  return b.op(Op::Select, b.op(Op::FLt, value, b.f32(0)), b.f32(-1), unlessNegative);
}

Registers::Registers(const il::Program& program, Shader& shader, ir::Builder& builder)
    : shader_(shader), b_(builder), groupShape_(program.groupShape()) {
  for (const il::Literal& literal : program.literals) literals_[literal.number] = literal.value;
  for (const il::Array& array : program.indexedTemps) {
    arrays_[array.number] = shader.function.arrays.size();
    shader.function.arrays.push_back(array.size);
  }
}

Value Registers::parameter(const Parameter& parameter) { return shader_.read(b_, parameter); }

ir::Variable Registers::variableOf(const il::Register& reg, unsigned lane) {
  const auto [entry, isNew] = (reg.file == il::File::Output ? outputs_ : temps_).try_emplace(reg.number * 4 + lane);
  if (isNew) entry->second = shader_.function.addVariable(ir::Type::I32);
  return entry->second;
}

Value Registers::indexOf(const il::Register& reg) {
  if (!reg.isIndexed()) return b_.i32(reg.offset);
  return b_.op(Op::IAdd, word(reg.index(), static_cast<unsigned>(reg.indexLane)), b_.i32(reg.offset));
}

Value Registers::objectIndex() {
  using enum Parameter::Kind;
  const Value column = b_.op(Op::ISub, b_.access(Op::Pixel, 0, 0), parameter({BoxStart, 0}));
  const Value row = b_.op(Op::ISub, b_.access(Op::Pixel, 0, 1), parameter({BoxStart, 1}));
  return b_.op(Op::IAdd, b_.op(Op::IMul, row, parameter({BoxSize, 0})), column);
}

Value Registers::threadAlong(unsigned axis) {
  if (groupShape_[axis] == 1) return b_.i32(0);
  std::uint32_t inner = 1;
  for (unsigned i = 0; i < axis; ++i) inner *= groupShape_[i];
  const Value rest = b_.op(Op::UDiv, b_.op(Op::ThreadInGroup), b_.i32(inner));
  return inner * groupShape_[axis] == shader_.groupSize ? rest : b_.op(Op::URem, rest, b_.i32(groupShape_[axis]));
}

Value Registers::groupAlong(unsigned axis) {
  Value rest = b_.op(Op::Group);
  for (unsigned i = 0; i < axis; ++i) rest = b_.op(Op::UDiv, rest, parameter({Parameter::Kind::GridSide, i}));
  return axis == 2 ? rest : b_.op(Op::URem, rest, parameter({Parameter::Kind::GridSide, axis}));
}

Value Registers::word(const il::Register& reg, unsigned lane) {
  switch (reg.file) {
    case il::File::Temp:
    case il::File::Output: return b_.get(variableOf(reg, lane));
    case il::File::Literal: return b_.i32(literals_.at(reg.number)[lane]);
    case il::File::Constant: return b_.access(Op::LoadConstant, reg.number, lane, indexOf(reg));
    case il::File::Global: return b_.access(Op::LoadGlobal, 0, lane, indexOf(reg));
    case il::File::IndexedTemp: return b_.access(Op::LoadArray, arrays_.at(reg.number), lane, indexOf(reg));
    case il::File::Position:
    case il::File::WinCoord:
      if (lane >= 2) return b_.i32(lane == 3 ? oneAsWord : 0);
      return b_.op(Op::AsInt, b_.op(Op::FAdd, b_.op(Op::SToF, b_.access(Op::Pixel, 0, lane)), b_.f32(0.5F)));
    case il::File::ObjectIndex: return objectIndex();
    case il::File::ThreadInGroup: return b_.op(Op::ThreadInGroup);
    case il::File::GroupId: return b_.op(Op::Group);
    case il::File::AbsoluteThread: {
      const Value thread = b_.op(Op::ThreadInGroup);
      return b_.op(Op::IAdd, b_.op(Op::IMul, b_.op(Op::Group), b_.i32(shader_.groupSize)), thread);
    }
    case il::File::ThreadInGroup3d: return lane < 3 ? threadAlong(lane) : b_.i32(0);
    case il::File::GroupId3d: return lane < 3 ? groupAlong(lane) : b_.i32(0);
    case il::File::AbsoluteThread3d:
      if (!shader_.isCompute()) return b_.access(Op::Pixel, 0, lane);
      if (lane == 3) return b_.i32(0);
      return b_.op(Op::IAdd, b_.op(Op::IMul, groupAlong(lane), b_.i32(groupShape_[lane])), threadAlong(lane));
    case il::File::None:
    case il::File::Memory: break;
  }
  BRCC_UNREACHABLE("a register that can be read");
}

Value Registers::swizzled(const il::Source& source, unsigned lane) {
  const il::Lane chosen = source.swizzle[lane];
  if (chosen > il::Lane::W) return b_.i32(chosen == il::Lane::One ? oneAsWord : 0);
  return word(source.reg, static_cast<unsigned>(chosen));
}

/// A float lane with the modifiers that come before `_divcomp`.
Value Registers::adjusted(const il::Source& source, unsigned lane) {
  Value value = b_.op(Op::AsFloat, swizzled(source, lane));
  if (source.invert) value = b_.op(Op::FSub, b_.f32(1), value);
  if (source.bias) value = b_.op(Op::FSub, value, b_.f32(0.5F));
  if (source.times2) value = b_.op(Op::FMul, value, b_.f32(2));
  return source.sign ? signOf(b_, value) : value;
}

Value Registers::read(const il::Source& source, il::Data data, unsigned lane) {
  if (data != il::Data::Float) {
    Value value = swizzled(source, lane);
    if (source.abs) value = b_.op(Op::And, value, b_.i32(INT32_MAX));
    return negates(source, lane) ? b_.op(Op::ISub, b_.i32(0), value) : value;
  }
  Value value = adjusted(source, lane);
  const auto divisor = static_cast<unsigned>(source.divideBy);
  if (lane < divisor) value = b_.op(Op::FDiv, value, adjusted(source, divisor));
  if (source.abs) value = b_.op(Op::FAbs, value);
  return negates(source, lane) ? b_.op(Op::FNeg, value) : value;
}

Value Registers::readDouble(const il::Source& source) {
  Value value = b_.op(Op::MakeDouble, swizzled(source, 0), swizzled(source, 1));
  if (source.abs) value = b_.op(Op::FAbs, value);
  return negates(source, 1) ? b_.op(Op::FNeg, value) : value;
}

Lanes Registers::finish(const il::Destination& destination, const Lanes& results) {
  Lanes words{};
  for (unsigned lane = 0; lane < 4; ++lane) {
    const il::Write write = destination.mask[lane];
    if (write == il::Write::Zero || write == il::Write::One)
      words[lane] = b_.i32(write == il::Write::One ? oneAsWord : 0);
    Value value = results[lane];
    if (write != il::Write::Result || value == ir::noValue) continue;
    if (destination.scale != 0 || destination.saturate) {
      if (b_.typeOf(value) == ir::Type::I32) value = b_.op(Op::AsFloat, value);
      if (destination.scale != 0) value = b_.op(Op::FMul, value, b_.f32(std::ldexp(1.0F, destination.scale)));
      if (destination.saturate) value = b_.op(Op::FMin, b_.op(Op::FMax, value, b_.f32(0)), b_.f32(1));
    }
    const ir::Type type = b_.typeOf(value);
    words[lane] = type == ir::Type::I32 ? value : b_.op(type == ir::Type::Bool ? Op::Mask : Op::AsInt, value);
  }
  return words;
}

void Registers::write(const il::Destination& destination, const Lanes& results) {
  const il::Register& reg = destination.reg;
  const Lanes words = finish(destination, results);
  const Value index = il::isArray(reg.file) ? indexOf(reg) : ir::noValue;
  for (unsigned lane = 0; lane < 4; ++lane) {
    if (words[lane] == ir::noValue) continue;
    if (reg.file == il::File::Global) {
      b_.access(Op::StoreGlobal, 0, lane, index, words[lane]);
    } else if (reg.file == il::File::IndexedTemp) {
      b_.access(Op::StoreArray, arrays_.at(reg.number), lane, index, words[lane]);
    } else {
      b_.set(variableOf(reg, lane), words[lane]);
    }
  }
}

void Registers::storeOutputs(std::span<const il::Output> outputs) {
  for (const il::Output& output : outputs) {
    for (unsigned lane = 0; lane < 4; ++lane) {
      b_.access(Op::StoreOutput, output.number, lane, word(il::Register::of(il::File::Output, output.number), lane));
    }
  }
}

}  // namespace brcc::lift
