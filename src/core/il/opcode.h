// The table of IL opcodes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace brcc::il {

enum class Opcode : std::uint8_t {
#define OPCODE(name, ...) name,
#include "core/il/opcodes/all.def"
#undef OPCODE
};

/// Instructions that take their operands alike.
enum class Family : std::uint8_t {
  Control,
  Integer,  ///< Lane by lane.
  Float,    ///< Likewise.
  Across,   ///< A lane of the result depends on other lanes of the sources.
  Wide,     ///< A source is one value of 64 bits.
  Memory,
  Atomic,
  General,  ///< Our own, for general shaders.
};

// The opcodes of each family, with the same values. A switch over one of these must name each of its members.
#define OPCODE(name, ...) name = static_cast<std::uint8_t>(Opcode::name),
enum class ControlOpcode : std::uint8_t {
#include "core/il/opcodes/control.def"
};
enum class IntegerOpcode : std::uint8_t {
#include "core/il/opcodes/integer.def"
};
enum class FloatOpcode : std::uint8_t {
#include "core/il/opcodes/float.def"
};
enum class AcrossOpcode : std::uint8_t {
#include "core/il/opcodes/across.def"
};
enum class WideOpcode : std::uint8_t {
#include "core/il/opcodes/wide.def"
};
enum class MemoryOpcode : std::uint8_t {
#include "core/il/opcodes/memory.def"
};
enum class AtomicOpcode : std::uint8_t {
#include "core/il/opcodes/atomic.def"
};
#undef OPCODE

/// How an instruction takes its operands, which decides what their modifiers mean and which are legal.
enum class Data : std::uint8_t {
  None,
  Bits,    ///< `_abs` clears the top bit; no other modifier.
  Int,     ///< Likewise, but `_neg` then takes the two's complement.
  Float,   ///< `_neg` flips the sign bit and `_abs` clears it.
  Double,  ///< `_neg` of lane y flips its top bit, and `_abs` clears it. The low word never changes.
  Mask,    ///< The destination `mem0`, whose mask says which lanes are stored.
};

/// What an instruction has besides operands, and the members of `Instruction` that hold it.
enum class Control : std::uint8_t {
  None,
  Relation,     ///< `_relop(lt)`: `relation`.
  Threshold,    ///< `_relop(lt)_cmpval(0.5)`: `relation`, and the float's bits in `number`.
  ZeroOp,       ///< `_zeroop(infinity)`: `zeroOp`.
  Number,       ///< A function's label or a case's value after the operands: `number`.
  Resource,     ///< `_resource(n)`: `number`.
  Sampler,      ///< `_resource(n)_sampler(m)_coordtype(t)`: `number`, `sampler`, and a `Coordinates` in `variant`.
  Extent,       ///< `_resource(n)`: `number`. `variant` is 1 for `_uint` on `resinfo`, or `_uav` on `bufinfo`.
  LdsOffset,    ///< `_lOffset(n)`: `number`.
  LdsExchange,  ///< `_neighborExch`: `variant` is 1.
  LdsId,        ///< `_id(n)`: `number`.
  SrvId,        ///< Likewise.
  UavId,        ///< Likewise.
  ArenaId,      ///< `_id(n)_size(short)`: `number`, and in `variant` the log of the bytes.
  LdsAtomic,    ///< `_add_id(n)`: `number`, and an `Atomic` in `variant`.
  UavAtomic,    ///< Likewise.
  Fence,        ///< `_threads_lds_memory` and so on: `FenceFlag`s in `number`.
};

struct OpcodeInfo {
  std::string_view spelling;
  Family family;
  Data destination;
  Data source;
  std::uint8_t sources;
  Control control;

  constexpr bool hasDestination() const { return destination != Data::None; }
};

inline constexpr OpcodeInfo opcodeTable[] = {
#define OPCODE(name, spelling, destination, source, sources, control) \
  {spelling, Family::FAMILY, Data::destination, Data::source, sources, Control::control},
#include "core/il/opcodes/all.def"
#undef OPCODE
};

constexpr const OpcodeInfo& info(Opcode opcode) { return opcodeTable[static_cast<std::size_t>(opcode)]; }

constexpr bool isWideAtomic(Opcode opcode) { return opcode >= Opcode::UavLongAdd && opcode <= Opcode::LdsLongCmp; }

/// Some instructions on 64 bits take a word as well.
constexpr Data dataOf(Opcode opcode, unsigned source) {
  const bool takesCount = opcode == Opcode::DLdexp || opcode >= Opcode::LShl;
  const bool isInteger =
      (takesCount && source == 1) || ((opcode == Opcode::DMovc || isWideAtomic(opcode)) && source == 0);
  return isInteger ? Data::Int : info(opcode).source;
}

constexpr bool accessesSharedArray(Opcode opcode) {
  return info(opcode).control == Control::LdsId || info(opcode).control == Control::LdsAtomic;
}
constexpr bool accessesUav(Opcode opcode) {
  const Control control = info(opcode).control;
  return control == Control::UavId || control == Control::ArenaId || control == Control::UavAtomic;
}

constexpr bool isIf(Opcode opcode) {
  return opcode == Opcode::IfLogicalNz || opcode == Opcode::IfLogicalZ || opcode == Opcode::Ifc;
}
constexpr bool isBreak(Opcode opcode) { return opcode >= Opcode::Break && opcode <= Opcode::Breakc; }
constexpr bool isContinue(Opcode opcode) { return opcode >= Opcode::Continue && opcode <= Opcode::Continuec; }
constexpr bool isCall(Opcode opcode) { return opcode >= Opcode::Call && opcode <= Opcode::CallLogicalZ; }
constexpr bool isReturn(Opcode opcode) { return opcode >= Opcode::Ret && opcode <= Opcode::RetLogicalZ; }
constexpr bool isDiscard(Opcode opcode) { return opcode >= Opcode::DiscardLogicalNz && opcode <= Opcode::Kill; }
constexpr bool opensBlock(Opcode opcode) {
  return isIf(opcode) || opcode == Opcode::WhileLoop || opcode == Opcode::Switch;
}
constexpr bool closesBlock(Opcode opcode) {
  return opcode == Opcode::EndIf || opcode == Opcode::EndLoop || opcode == Opcode::EndSwitch;
}

}  // namespace brcc::il
