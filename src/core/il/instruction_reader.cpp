#include "core/il/instruction_reader.h"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "core/il/operand_reader.h"
#include "core/il/spelling.h"
#include "core/il/unsupported.h"

namespace brcc::il {
namespace {

constexpr std::pair<std::string_view, Opcode> opcodeAliases[] = {{"iand", Opcode::And},
                                                                 {"flr", Opcode::RoundNegInf},
                                                                 {"round_posinf", Opcode::RoundPlusInf},
                                                                 {"round_zero", Opcode::RoundZ},
                                                                 {"callnz", Opcode::CallLogicalNz},
                                                                 {"invariant_move", Opcode::Mov},
                                                                 {"icountbits", Opcode::ICountBits},
                                                                 {"ffb(hi)", Opcode::FirstBitHigh}};

/// The longest spelling that the next word starts with; what follows an underscore after it is a control.
Opcode readOpcode(Scanner& scanner) {
  std::size_t longest = 0;
  Opcode found = Opcode::Nop;
  auto consider = [&](std::string_view name, Opcode opcode) {
    if (name.size() <= longest || !scanner.startsWithWord(name)) return;
    longest = name.size();
    found = opcode;
  };
  for (unsigned i = 0; i < std::size(opcodeTable); ++i) consider(opcodeTable[i].spelling, static_cast<Opcode>(i));
  for (const auto& [alias, opcode] : opcodeAliases) consider(alias, opcode);
  if (scanner.peekWord().empty()) scanner.failExpecting("an instruction");
  if (longest == 0) refuseWord(scanner, "instruction");
  scanner.skip(longest);
  return found;
}

void expectControl(Scanner& scanner, std::string_view name) {
  if (!scanner.accept(name)) scanner.failExpecting(fmt::format("'{}...)'", name));
}

void readFetchControl(Scanner& scanner, ReadInstruction& result) {
  expectControl(scanner, "_resource(");
  result.instruction.number = scanner.takeArgument();
  // Programs name a sampler for `load` too.
  if (result.instruction.opcode == Opcode::Sample || scanner.startsWith("_sampler(")) {
    expectControl(scanner, "_sampler(");
    const std::uint32_t sampler = scanner.takeArgument();
    if (sampler >= limits::samplers) scanner.fail(fmt::format("sampler {} is beyond the last, 15", sampler));
    result.instruction.sampler = sampler;
  }
  if (result.instruction.opcode == Opcode::Sample && scanner.accept("_coordtype("))
    result.instruction.variant = scanner.takeChoice(spelling::coordinates, "normalized, unnormalized or unknown");
  if (!scanner.accept("_aoffimmi(") && !scanner.accept("_addroffimmi(")) return;
  for (float& offset : result.texelOffset) {
    offset = scanner.takeFloat();
    if (!(offset >= -64 && offset < 64)) scanner.fail("a texel offset must be from -64 to 63.5");
    scanner.expectPunctuation(',');
  }
  scanner.takeFloat();
  scanner.expectPunctuation(')');
}

/// The guide spells some with `_resource`, and programs spell those either way.
std::uint32_t readId(Scanner& scanner) {
  if (!scanner.accept("_resource(")) expectControl(scanner, "_id(");
  return scanner.takeArgument();
}

/// They tell a Radeon how to use its caches.
void skipHints(Scanner& scanner) {
  while (scanner.accept("_cached") || scanner.accept("_aligned")) continue;
}

std::uint8_t readAtomic(Scanner& scanner) {
  if (scanner.accept("_uinc")) return static_cast<std::uint8_t>(Atomic::Increment);
  if (scanner.accept("_udec")) return static_cast<std::uint8_t>(Atomic::Decrement);
  const std::optional<unsigned> atomic = scanner.accept("_") ? scanner.acceptOneOf(spelling::atomics) : std::nullopt;
  if (!atomic) scanner.failExpecting("an atomic operation such as add");
  return *atomic;
}

void readControl(Scanner& scanner, ReadInstruction& result) {
  Instruction& instruction = result.instruction;
  const Control control = info(instruction.opcode).control;
  switch (control) {
    case Control::None:
    case Control::Number: break;
    case Control::Relation:
    case Control::Threshold:
      expectControl(scanner, "_relop(");
      instruction.relation = static_cast<Relation>(scanner.takeChoice(spelling::relations, "eq, ne, lt, le, gt or ge"));
      if (control == Control::Threshold && scanner.accept("_cmpval(")) {
        instruction.number = std::bit_cast<std::uint32_t>(scanner.takeFloat());
        scanner.expectPunctuation(')');
      }
      break;
    case Control::ZeroOp:
      instruction.zeroOp = ZeroOp::FltMax;
      if (scanner.accept("_zeroop("))
        instruction.zeroOp =
            static_cast<ZeroOp>(scanner.takeChoice(spelling::zeroOps, "zero, fltmax, infinity or inf_else_max"));
      break;
    case Control::Resource:
    case Control::Sampler: readFetchControl(scanner, result); break;
    case Control::LdsOffset:
      if (scanner.accept("_lOffset(")) instruction.number = scanner.takeArgument();
      break;
    case Control::Extent:
      instruction.number = readId(scanner);
      instruction.variant = scanner.accept(instruction.opcode == Opcode::ResInfo ? "_uint" : "_uav");
      break;
    case Control::LdsAtomic:
    case Control::UavAtomic: instruction.variant = readAtomic(scanner); [[fallthrough]];
    case Control::LdsId: instruction.number = readId(scanner); break;
    case Control::SrvId:
    case Control::UavId:
    case Control::ArenaId:
      instruction.number = readId(scanner);
      skipHints(scanner);
      if (control != Control::ArenaId) break;
      expectControl(scanner, "_size(");
      instruction.variant = scanner.takeChoice(spelling::sizes, "byte, short or dword");
      skipHints(scanner);
      break;
    case Control::Fence:
      while (const std::optional<unsigned> bit = scanner.acceptOneOf(spelling::fenceFlags))
        instruction.number |= 1U << *bit;
      break;
  }
  if (instruction.opcode == Opcode::LdsReadVec || instruction.opcode == Opcode::LdsWriteVec)
    scanner.accept("_sharingMode(rel)");
  // Programs write one, although `ddiv` has no such control.
  if (instruction.opcode == Opcode::DDiv && scanner.accept("_zeroop("))
    scanner.takeChoice(spelling::zeroOps, "zero, fltmax, infinity or inf_else_max");
}

/// Those to which the letters of a short swizzle go.
Mask lanesFedBy(const Instruction& instruction, unsigned source) {
  const OpcodeInfo& opcode = info(instruction.opcode);
  const bool isLanewise = opcode.family == Family::Integer || opcode.family == Family::Float;
  const bool isStored = opcode.destination == Data::Mask && source + 1 == opcode.sources;
  return isLanewise || isStored ? instruction.destination.mask : maskOf(0);
}

}  // namespace

void skipPrecise(Scanner& scanner) {
  if (!scanner.accept("_precmask") && !scanner.accept("_prec")) return;
  if (!scanner.accept("(")) return;
  scanner.takeLetters();
  scanner.expectPunctuation(')');
}

ReadInstruction readInstruction(Scanner& scanner) {
  ReadInstruction result;
  Instruction& instruction = result.instruction;
  instruction.opcode = readOpcode(scanner);
  const OpcodeInfo& opcode = info(instruction.opcode);
  skipPrecise(scanner);
  readControl(scanner, result);
  if (opcode.hasDestination()) readResultModifiers(scanner, instruction.destination);
  if (!scanner.peekWord().empty())
    scanner.fail(fmt::format("unknown or unsupported suffix '{:.40}' on '{}'", scanner.peekWord(), opcode.spelling));

  bool isFirst = true;
  auto separate = [&] {
    if (!std::exchange(isFirst, false)) scanner.expectPunctuation(',');
  };
  if (opcode.hasDestination()) {
    separate();
    const Destination written = readDestination(scanner);
    instruction.destination.reg = written.reg;
    instruction.destination.mask = written.mask;
  }
  for (unsigned i = 0; i < opcode.sources; ++i) {
    separate();
    instruction.sources[i] = readSource(scanner, lanesFedBy(instruction, i));
  }
  if (opcode.control == Control::Number) {
    separate();
    instruction.number = instruction.opcode == Opcode::Case ? scanner.takeLiteral() : scanner.takeUnsigned();
  }
  return result;
}

}  // namespace brcc::il
