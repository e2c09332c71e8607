#include "core/il/instruction_reader.h"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "core/il/spelling.h"

namespace brcc::il {
namespace {

constexpr std::pair<std::string_view, Opcode> opcodeAliases[] = {{"iand", Opcode::And},
                                                                 {"flr", Opcode::RoundNegInf},
                                                                 {"round_posinf", Opcode::RoundPlusInf},
                                                                 {"round_zero", Opcode::RoundZ}};

constexpr std::pair<std::string_view, File> fileAliases[] = {
    {"vTidInGrpFlat", File::ThreadInGroup}, {"vThreadGrpIdFlat", File::GroupId}, {"vAbsTidFlat", File::AbsoluteThread}};

std::optional<Lane> laneOf(char letter) {
  std::size_t lane = spelling::lanes.find(letter);
  if (lane == std::string_view::npos) lane = std::string_view("rgba").find(letter);
  if (lane == std::string_view::npos) return std::nullopt;
  return static_cast<Lane>(lane);
}

Lane readLane(Scanner& scanner) {
  const std::optional<Lane> lane = laneOf(scanner.peek());
  if (!lane || *lane > Lane::W) scanner.failExpecting("x, y, z or w");
  scanner.skip(1);
  return *lane;
}

File fileNamed(std::string_view name) {
  for (unsigned i = 0; i < spelling::files.size(); ++i)
    if (equalsIgnoringCase(name, spelling::files[i])) return static_cast<File>(i);
  for (const auto& [alias, file] : fileAliases)
    if (equalsIgnoringCase(name, alias)) return file;
  return File::None;
}

Register readName(Scanner& scanner) {
  scanner.skipSpace();
  const Scanner start = scanner;
  const File file = fileNamed(scanner.takeLetters());
  const bool hasNumber = scanner.peek() >= '0' && scanner.peek() <= '9';
  const bool needsNumber = file <= File::Position && file != File::Global;
  if (file == File::None || (needsNumber && !hasNumber)) start.failExpecting("a register");
  return Register::of(file, hasNumber ? scanner.takeUnsigned() : 0);
}

/// What stands between an array's brackets: a sum of numbers and at most one lane of a register.
void readIndex(Scanner& scanner, Register& reg) {
  bool subtracts = false;
  do {
    scanner.skipSpace();
    if (scanner.peek() >= '0' && scanner.peek() <= '9') {
      const std::uint32_t term = scanner.takeUnsigned();
      reg.offset += subtracts ? 0 - term : term;
    } else if (reg.isIndexed() || subtracts) {
      scanner.failExpecting("a number");
    } else {
      const Register index = readName(scanner);
      if (isArray(index.file)) scanner.fail("an index cannot itself be an element of an array");
      const Lane lane = scanner.accept(".") ? readLane(scanner) : Lane::X;
      reg = reg.indexedBy(index, lane);
    }
    subtracts = scanner.acceptPunctuation('-');
  } while (subtracts || scanner.acceptPunctuation('+'));
}

bool acceptModifier(Scanner& scanner, Source& source) {
  if (scanner.accept("_neg")) {
    unsigned lanes = 0xF;
    if (scanner.accept("(")) {
      lanes = 0;
      do {
        lanes |= 1U << static_cast<unsigned>(readLane(scanner));
      } while (!scanner.accept(")"));
    }
    source.negate ^= lanes;
  } else if (scanner.accept("_divcomp(")) {
    if (scanner.peek() == 'x') scanner.failExpecting("y, z or w");
    source.divideBy = readLane(scanner);
    scanner.expectPunctuation(')');
  } else if (scanner.accept("_abs")) {
    source.abs = true;
  } else if (scanner.accept("_invert")) {
    source.invert = true;
  } else if (scanner.accept("_bias")) {
    source.bias = true;
  } else if (scanner.accept("_x2")) {
    source.times2 = true;
  } else if (scanner.accept("_bx2")) {
    source.bias = source.times2 = true;
  } else if (scanner.accept("_sign")) {
    source.sign = true;
  } else {
    return false;
  }
  return true;
}

bool atModifier(Scanner scanner) {
  Source unused;
  return acceptModifier(scanner, unused);
}

Swizzle readSwizzle(Scanner& scanner) {
  Swizzle swizzle = identitySwizzle;
  unsigned count = 0;
  for (; count < 4; ++count, scanner.skip(1)) {
    if (scanner.peek() == '_' && !atModifier(scanner)) continue;
    const std::optional<Lane> lane = laneOf(scanner.peek());
    if (!lane) break;
    swizzle[count] = *lane;
  }
  if (count == 0) scanner.failExpecting("a swizzle");
  return count == 1 ? replicate(swizzle[0]) : swizzle;
}

Source readSource(Scanner& scanner) {
  Source source{.reg = readRegister(scanner)};
  while (acceptModifier(scanner, source)) continue;
  if (scanner.accept(".")) source.swizzle = readSwizzle(scanner);
  while (acceptModifier(scanner, source)) continue;
  return source;
}

/// A letter names its lane; any other character takes the next one.
Mask readMask(Scanner& scanner) {
  Mask mask = maskOf(0);
  unsigned next = 0;
  for (; next < 4; ++next, scanner.skip(1)) {
    if (scanner.peek() == '_') continue;
    const std::optional<Lane> lane = laneOf(scanner.peek());
    if (!lane) break;
    if (*lane > Lane::W) {
      mask[next] = *lane == Lane::Zero ? Write::Zero : Write::One;
      continue;
    }
    if (static_cast<unsigned>(*lane) < next) scanner.fail("the lanes of a mask must be in the order x, y, z, w");
    next = static_cast<unsigned>(*lane);
    mask[next] = Write::Result;
  }
  if (next == 0) scanner.failExpecting("a mask");
  return mask;
}

/// The longest spelling that the next word starts with; what follows an underscore after it is a control.
Opcode readOpcode(Scanner& scanner) {
  const std::string_view word = scanner.peekWord();
  std::size_t longest = 0;
  Opcode found = Opcode::Nop;
  auto consider = [&](std::string_view name, Opcode opcode) {
    if (name.size() <= longest || name.size() > word.size()) return;
    if ((name.size() < word.size() && word[name.size()] != '_') || !scanner.startsWith(name)) return;
    longest = name.size();
    found = opcode;
  };
  for (unsigned i = 0; i < std::size(opcodeTable); ++i) consider(opcodeTable[i].spelling, static_cast<Opcode>(i));
  for (const auto& [alias, opcode] : opcodeAliases) consider(alias, opcode);
  if (word.empty()) scanner.failExpecting("an instruction");
  if (longest == 0) scanner.fail(fmt::format("unknown or unsupported instruction '{:.40}'", word));
  scanner.skip(longest);
  return found;
}

void expectControl(Scanner& scanner, std::string_view name) {
  if (!scanner.accept(name)) scanner.failExpecting(fmt::format("'{}...)'", name));
}

void readFetchControl(Scanner& scanner, ReadInstruction& result) {
  expectControl(scanner, "_resource(");
  result.instruction.number = scanner.takeArgument();
  if (result.instruction.opcode == Opcode::Sample) {
    expectControl(scanner, "_sampler(");
    const std::uint32_t sampler = scanner.takeArgument();
    if (sampler >= limits::samplers) scanner.fail(fmt::format("sampler {} is beyond the last, 15", sampler));
    result.instruction.sampler = sampler;
  }
  if (!scanner.accept("_aoffimmi(")) return;
  for (float& offset : result.texelOffset) {
    offset = scanner.takeFloat();
    if (!(offset >= -64 && offset < 64)) scanner.fail("a texel offset must be from -64 to 63.5");
    scanner.expectPunctuation(',');
  }
  scanner.takeFloat();
  scanner.expectPunctuation(')');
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
    case Control::LdsId:
      expectControl(scanner, "_id(");
      instruction.number = scanner.takeArgument();
      break;
    case Control::Fence:
      while (const std::optional<unsigned> bit = scanner.acceptOneOf(spelling::fenceFlags))
        instruction.number |= 1U << *bit;
      break;
  }
  if (instruction.opcode == Opcode::LdsReadVec || instruction.opcode == Opcode::LdsWriteVec)
    scanner.accept("_sharingMode(rel)");
}

}  // namespace

Register readRegister(Scanner& scanner) {
  Register reg = readName(scanner);
  if (!isArray(reg.file)) return reg;
  scanner.expectPunctuation('[');
  readIndex(scanner, reg);
  scanner.expectPunctuation(']');
  return reg;
}

Destination readDestination(Scanner& scanner) {
  Destination destination{.reg = readRegister(scanner)};
  if (scanner.accept(".")) destination.mask = readMask(scanner);
  return destination;
}

ReadInstruction readInstruction(Scanner& scanner) {
  ReadInstruction result;
  Instruction& instruction = result.instruction;
  instruction.opcode = readOpcode(scanner);
  const OpcodeInfo& opcode = info(instruction.opcode);
  readControl(scanner, result);
  const int scale =
      opcode.hasDestination() ? static_cast<int>(scanner.acceptOneOf(spelling::scales).value_or(3)) - 3 : 0;
  const bool saturate = opcode.hasDestination() && scanner.accept("_sat");
  if (!scanner.peekWord().empty())
    scanner.fail(fmt::format("unknown or unsupported suffix '{:.40}' on '{}'", scanner.peekWord(), opcode.spelling));

  bool isFirst = true;
  auto separate = [&] {
    if (!std::exchange(isFirst, false)) scanner.expectPunctuation(',');
  };
  if (opcode.hasDestination()) {
    separate();
    instruction.destination = readDestination(scanner);
    instruction.destination.scale = static_cast<std::int8_t>(scale);
    instruction.destination.saturate = saturate;
  }
  for (unsigned i = 0; i < opcode.sources; ++i) {
    separate();
    instruction.sources[i] = readSource(scanner);
  }
  if (opcode.control == Control::Number) {
    separate();
    instruction.number = instruction.opcode == Opcode::Case ? scanner.takeLiteral() : scanner.takeUnsigned();
  }
  return result;
}

}  // namespace brcc::il
