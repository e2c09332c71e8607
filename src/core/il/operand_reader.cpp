#include "core/il/operand_reader.h"

#include <fmt/format.h>

#include <utility>

#include "core/il/spelling.h"

namespace brcc::il {
namespace {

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

std::uint32_t readNumber(Scanner& scanner, std::string_view name, std::uint32_t limit) {
  const std::uint32_t number = scanner.takeUnsigned();
  if (number >= limit) scanner.fail(fmt::format("{}{} is beyond the last register", name, number));
  return number;
}

Register readName(Scanner& scanner) {
  scanner.skipSpace();
  const Scanner start = scanner;
  const std::string_view name = scanner.takeLetters();
  if (equalsIgnoringCase(name, "in")) return macroInput(readNumber(scanner, name, mostMacroArguments));
  if (equalsIgnoringCase(name, "out")) return macroOutput(readNumber(scanner, name, mostMacroArguments));
  if (equalsIgnoringCase(name, "sr")) start.fail("shared registers are not supported");
  const File file = fileNamed(name);
  const bool hasNumber = scanner.peek() >= '0' && scanner.peek() <= '9';
  const bool needsNumber = file <= File::Position && file != File::Global;
  if (file == File::None || (needsNumber && !hasNumber)) start.failExpecting("a register");
  return Register::of(file, hasNumber ? readNumber(scanner, name, firstMacroInput) : 0);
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

/// The `a` of `r0.xadd r1, ...` is no lane, since what follows it is none.
bool atGluedStatement(Scanner scanner) {
  const bool isColour = std::string_view("rgba").find(scanner.peek()) != std::string_view::npos;
  scanner.skip(1);
  return isColour && scanner.atLetter() && !laneOf(scanner.peek());
}

Swizzle readSwizzle(Scanner& scanner) {
  Swizzle swizzle = identitySwizzle;
  unsigned count = 0;
  for (; count < 4; ++count, scanner.skip(1)) {
    if (scanner.peek() == '_' && !atModifier(scanner)) continue;
    const std::optional<Lane> lane = laneOf(scanner.peek());
    if (!lane || (count != 0 && atGluedStatement(scanner))) break;
    swizzle[count] = *lane;
  }
  if (count == 0) scanner.failExpecting("a swizzle");
  return count == 1 ? replicate(swizzle[0]) : swizzle;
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

/// `add r0.xz, r1.xy, ...` takes z from y.
void dealOut(Swizzle& swizzle, unsigned letters, const Mask& mask) {
  if (letters < 2 || std::cmp_not_equal(letters, std::ranges::count(mask, Write::Result))) return;
  const Swizzle written = swizzle;
  for (unsigned lane = 0, next = 0; lane < 4; ++lane) {
    if (mask[lane] == Write::Result) swizzle[lane] = written[next++];
  }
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

Source readSource(Scanner& scanner, const Mask& lanes) {
  Source source{.reg = readRegister(scanner)};
  while (acceptModifier(scanner, source)) continue;
  if (scanner.accept(".")) {
    const std::string_view text = scanner.rest();
    source.swizzle = readSwizzle(scanner);
    const std::string_view letters = text.substr(0, text.size() - scanner.rest().size());
    if (letters.find('_') == std::string_view::npos) dealOut(source.swizzle, letters.size(), lanes);
  }
  while (acceptModifier(scanner, source)) continue;
  return source;
}

void readResultModifiers(Scanner& scanner, Destination& destination) {
  destination.scale = static_cast<std::int8_t>(static_cast<int>(scanner.acceptOneOf(spelling::scales).value_or(3)) - 3);
  destination.saturate = scanner.accept("_sat");
}

}  // namespace brcc::il
