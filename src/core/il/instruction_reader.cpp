#include "core/il/instruction_reader.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <utility>

#include "core/il/operand_reader.h"
#include "core/il/spelling.h"
#include "core/il/unsupported.h"

namespace brcc::il {
namespace {

struct Alias {
  std::string_view spelling;
  Opcode opcode;
  Syntax syntax;
};

constexpr Alias aliases[] = {{"iand", Opcode::And, Syntax::Amd},
                             {"flr", Opcode::RoundNegInf, Syntax::Amd},
                             {"callnz", Opcode::CallLogicalNz, Syntax::Amd},
                             {"invariant_move", Opcode::Mov, Syntax::Amd},
                             {"round_posinf", Opcode::RoundPlusInf, Syntax::Extended},
                             {"round_zero", Opcode::RoundZ, Syntax::Extended},
                             {"icountbits", Opcode::ICountBits, Syntax::Extended},
                             {"ffb(hi)", Opcode::FirstBitHigh, Syntax::Extended}};

/// The longest spelling that the next word starts with; what follows an underscore after it is a control.
Opcode readOpcode(Scanner& scanner) {
  Alias found{};
  auto consider = [&](const Alias& name) {
    if (name.spelling.size() > found.spelling.size() && scanner.startsWithWord(name.spelling)) found = name;
  };
  for (unsigned i = 0; i < std::size(opcodeTable); ++i) {
    const auto opcode = static_cast<Opcode>(i);
    consider({opcodeTable[i].spelling, opcode, isWideAtomic(opcode) ? Syntax::Extended : Syntax::Amd});
  }
  for (const Alias& alias : aliases) consider(alias);
  if (scanner.peekWord().empty()) scanner.failExpecting("an instruction");
  if (found.spelling.empty()) refuseWord(scanner, "instruction");
  found.syntax == Syntax::Amd ? scanner.acceptKeyword(found.spelling) : scanner.acceptExtension(found.spelling);
  return found.opcode;
}

void expectControl(Scanner& scanner, std::string_view name) {
  if (!scanner.acceptKeyword(name)) scanner.failExpecting(fmt::format("'{}...)'", name));
}

/// AMD's assembler keeps halves of a texel, up to 63.
float readTexelOffset(Scanner& scanner) {
  const float offset = scanner.takeFloat();
  if (!(offset >= -64 && offset < 64)) scanner.fail("a texel offset must be from -64 to 63.5");
  return std::min(std::trunc(2 * offset) / 2, 63.0F) + 0.0F;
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
  if (result.instruction.opcode == Opcode::Sample && scanner.acceptKeyword("_coordtype(")) {
    if (scanner.startsWith(spelling::coordinates[0])) scanner.noteExtension("_coordtype(unknown)");
    result.instruction.variant = scanner.takeChoice(spelling::coordinates, "normalized, unnormalized or unknown");
  }
  if (!scanner.acceptKeyword("_aoffimmi(") && !scanner.acceptExtension("_addroffimmi(")) return;
  for (float& offset : result.texelOffset) {
    offset = readTexelOffset(scanner);
    scanner.expectPunctuation(',');
  }
  scanner.takeFloat();
  scanner.expectPunctuation(')');
}

float readThreshold(Scanner& scanner) {
  scanner.skipSpace();
  if (Scanner digits = scanner; digits.accept("-"), digits.skip(digits.peekWord().size()), digits.peek() != '.')
    scanner.noteExtension("a _cmpval without a decimal point");
  const float threshold = scanner.takeFloat();
  scanner.expectPunctuation(')');
  return threshold + 0.0F;
}

/// The guide spells some with `_resource`, and programs spell those either way.
std::uint32_t readId(Scanner& scanner) {
  if (!scanner.acceptKeyword("_resource(")) expectControl(scanner, "_id(");
  return scanner.takeArgument();
}

/// They tell a Radeon how to use its caches. AMD's assembler takes them only on loads from UAVs.
void skipHints(Scanner& scanner, Opcode opcode) {
  const bool isLoad = accessesUav(opcode) && info(opcode).family == Family::Memory && info(opcode).sources == 1;
  const auto skip = [&](std::string_view hint, bool isTaken) {
    return isTaken ? scanner.acceptKeyword(hint) : scanner.acceptExtension(hint);
  };
  while (skip("_cached", isLoad) || skip("_aligned", isLoad && opcode != Opcode::UavArenaLoad)) continue;
}

/// AMD's assembler has `uinc` and `udec` for UAVs, `inc` and `dec` for shared memory, and no `xchg` that only stores.
std::uint8_t readAtomic(Scanner& scanner, Opcode opcode) {
  const Scanner start = scanner;
  const bool isUnsigned = scanner.startsWith("_uinc") || scanner.startsWith("_udec");
  const auto isNext = [&](std::string_view name) { return scanner.acceptKeyword(name); };
  const auto* name = scanner.acceptKeyword(isUnsigned ? "_u" : "_") ? std::ranges::find_if(spelling::atomics, isNext)
                                                                    : spelling::atomics.end();
  if (name == spelling::atomics.end()) scanner.failExpecting("an atomic operation such as add");
  const auto atomic = static_cast<Atomic>(name - spelling::atomics.begin());
  if (atomic >= Atomic::Increment ? isUnsigned != accessesUav(opcode)
                                  : atomic == Atomic::Exchange && !info(opcode).hasDestination())
    start.noteExtension(fmt::format("'{}_{}{}'", info(opcode).spelling, isUnsigned ? "u" : "", *name));
  return static_cast<std::uint8_t>(atomic);
}

/// R7xx's shared memory has one mode of sharing here, which may be named.
void readSliceControl(Scanner& scanner, Instruction& instruction) {
  scanner.accept("_sharingMode(rel)");
  if (instruction.opcode == Opcode::LdsReadVec) {
    instruction.variant = scanner.accept(spelling::neighborExchange);
  } else if (scanner.accept("_lOffset(")) {
    instruction.number = scanner.takeArgument();
  }
  scanner.accept("_sharingMode(rel)");
}

std::uint32_t readCaseValue(Scanner& scanner) {
  scanner.skipSpace();
  const Scanner start = scanner;
  const std::uint32_t value = scanner.takeLiteral();
  if (start.rest().find_first_not_of("-0123456789") < start.rest().size() - scanner.rest().size())
    start.noteExtension("a case that is not a decimal integer");
  return value;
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
      if (control == Control::Threshold && scanner.acceptKeyword("_cmpval("))
        instruction.number = std::bit_cast<std::uint32_t>(readThreshold(scanner));
      break;
    case Control::ZeroOp:
      instruction.zeroOp = ZeroOp::FltMax;
      if (scanner.acceptKeyword("_zeroop("))
        instruction.zeroOp =
            static_cast<ZeroOp>(scanner.takeChoice(spelling::zeroOps, "zero, fltmax, infinity or inf_else_max"));
      break;
    case Control::Resource:
    case Control::Sampler: readFetchControl(scanner, result); break;
    case Control::LdsOffset:
    case Control::LdsExchange: readSliceControl(scanner, instruction); break;
    case Control::Extent:
      instruction.number = readId(scanner);
      instruction.variant = scanner.acceptKeyword(instruction.opcode == Opcode::ResInfo ? "_uint" : "_uav");
      break;
    case Control::LdsAtomic:
    case Control::UavAtomic: instruction.variant = readAtomic(scanner, instruction.opcode); [[fallthrough]];
    case Control::LdsId: instruction.number = readId(scanner); break;
    case Control::SrvId:
    case Control::UavId:
    case Control::ArenaId:
      instruction.number = readId(scanner);
      skipHints(scanner, instruction.opcode);
      if (control != Control::ArenaId) break;
      expectControl(scanner, "_size(");
      instruction.variant = scanner.takeChoice(spelling::sizes, "byte, short or dword");
      skipHints(scanner, instruction.opcode);
      break;
    case Control::Fence:
      while (const std::optional<unsigned> bit = scanner.acceptOneOf(spelling::fenceFlags))
        instruction.number |= 1U << *bit;
      break;
  }
  // Programs write one, although `ddiv` has no such control.
  if (instruction.opcode == Opcode::DDiv && scanner.acceptExtension("_zeroop("))
    scanner.takeChoice(spelling::zeroOps, "zero, fltmax, infinity or inf_else_max");
}

}  // namespace

void skipPrecise(Scanner& scanner, std::string_view spelling) {
  // To AMD's assembler most of these endings are controls, which come after `_prec`.
  constexpr std::array endings{"_ieee", "_hi", "_lo", "_shi", "_nrm3", "_nrm4", "_normalize", ")", "kill", "reflect"};
  const auto isEnding = [&](std::string_view ending) { return spelling.ends_with(ending); };
  if (scanner.startsWith("_prec") && std::ranges::any_of(endings, isEnding))
    scanner.noteExtension(fmt::format("'_prec' after '{}'", spelling));
  if (!scanner.acceptExtension("_precmask") && !scanner.accept("_prec")) return;
  if (!scanner.accept("(")) return;
  if (scanner.takeLetters().find_first_not_of("xyzwXYZW") != std::string_view::npos)
    scanner.noteExtension("these lanes for '_prec'");
  scanner.skipSpaceInBrackets();
  scanner.expectPunctuation(')');
}

ReadInstruction readInstruction(Scanner& scanner) {
  ReadInstruction result;
  Instruction& instruction = result.instruction;
  instruction.opcode = readOpcode(scanner);
  const OpcodeInfo& opcode = info(instruction.opcode);
  constexpr std::array withoutPrecise{Control::LdsAtomic, Control::UavAtomic, Control::LdsOffset, Control::LdsExchange,
                                      Control::Fence};
  if (std::ranges::count(withoutPrecise, opcode.control) != 0 && scanner.startsWith("_prec"))
    scanner.noteExtension("'_prec' here");
  skipPrecise(scanner, opcode.spelling);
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
    instruction.destination = readResult(scanner, instruction.destination);
  }
  for (unsigned i = 0; i < opcode.sources; ++i) {
    separate();
    instruction.sources[i] = readSource(scanner);
  }
  if (opcode.control == Control::Number) {
    separate();
    instruction.number = instruction.opcode == Opcode::Case ? readCaseValue(scanner) : scanner.takeUnsigned();
  }
  return result;
}

}  // namespace brcc::il
