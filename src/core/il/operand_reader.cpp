#include "core/il/operand_reader.h"

#include <fmt/format.h>

#include <utility>

#include "core/il/spelling.h"

namespace brcc::il {
namespace {

constexpr std::pair<std::string_view, File> fileAliases[] = {
    {"vTidInGrpFlat", File::ThreadInGroup}, {"vThreadGrpIdFlat", File::GroupId}, {"vAbsTidFlat", File::AbsoluteThread}};

constexpr std::string_view colours = "rgba";

bool isColour(char letter) { return colours.find(letter) != std::string_view::npos; }

std::optional<Lane> laneOf(char letter) {
  const std::size_t lane = (isColour(letter) ? colours : spelling::lanes).find(letter);
  return lane != std::string_view::npos ? std::optional(static_cast<Lane>(lane)) : std::nullopt;
}

Lane readLane(Scanner& scanner) {
  const std::optional<Lane> lane = laneOf(scanner.peek());
  if (!lane || *lane > Lane::W) scanner.failExpecting("x, y, z or w");
  scanner.skip(1);
  return *lane;
}

/// AMD's assembler takes capitals in a swizzle or a mask, but does not tell them apart. It refuses a statement whose
/// name has capitals, so there they are free to mean their own lanes.
bool atNamelessLane(const Scanner& scanner) { return scanner.atCapital() && !scanner.startedInCapitals(); }

/// Finds where the letters of a swizzle or a mask end. AMD's assembler reads on while they are of one alphabet.
class Alphabet {
public:
  /// The lane that comes next, unless the letter starts another statement, as the `a` of `r0.xadd r1, ...` does.
  std::optional<Lane> peekLane(const Scanner& scanner) {
    const std::optional<Lane> lane = laneOf(scanner.peek());
    if (!lane || *lane > Lane::W) return lane;
    const bool isOther = isColour_ && *isColour_ != isColour(scanner.peek());
    if (isOther && !areAllLanes(scanner)) return std::nullopt;
    if (isOther) scanner.noteExtension("letters of both xyzw and rgba");
    isColour_ = isColour(scanner.peek());
    return lane;
  }

private:
  static bool areAllLanes(Scanner scanner) {
    while (scanner.atLetter() && laneOf(scanner.peek())) scanner.skip(1);
    return !scanner.atLetter();
  }

  std::optional<bool> isColour_;
};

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
  const bool hasNumber = scanner.atDigit();
  const bool needsNumber = file <= File::Position && file != File::Global;
  if (file == File::None || (needsNumber && !hasNumber)) start.failExpecting("a register");
  if (file == File::Global && hasNumber) start.noteExtension("a number after 'g'");
  if (file == File::ObjectIndex && !hasNumber) start.noteExtension("vObjIndex without its 0");
  return Register::of(file, hasNumber ? readNumber(scanner, name, firstMacroInput) : 0);
}

bool acceptModifier(Scanner& scanner, Source& source) {
  if (scanner.accept("_neg(")) {
    while (!scanner.accept(")")) source.negate |= 1U << static_cast<unsigned>(readLane(scanner));
  } else if (scanner.acceptExtension("_neg")) {
    source.negate = 0xF;
  } else if (scanner.accept("_divcomp(")) {
    static constexpr std::array<std::string_view, 4> divisors{"none", "y", "z", "w"};
    // AMD's assembler combines the bits of a modifier that is repeated.
    const unsigned divisor = scanner.takeChoice(divisors, "y, z or w");
    source.divideBy = static_cast<Lane>(static_cast<unsigned>(source.divideBy) | divisor);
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

/// Space may stand between the parts of an operand.
bool atPart(Scanner& scanner, char first) {
  Scanner next = scanner;
  next.skipSpace();
  if (next.peek() != first) return false;
  scanner.skipSpace();
  return true;
}

void readModifiers(Scanner& scanner, Source& source) {
  while (atPart(scanner, '_') && acceptModifier(scanner, source)) continue;
}

/// The last letter fills the lanes that remain: `.xy` is `.xyyy`. AMD's assembler takes `_` only in a swizzle that
/// starts with one, and reads it as x. After a first letter it is our extension, and leaves its lane in place.
Swizzle readSwizzle(Scanner& scanner) {
  const bool startsWithGap = scanner.peek() == '_';
  Swizzle swizzle = identitySwizzle;
  Alphabet alphabet;
  bool keepsPlaces = false;
  unsigned count = 0;
  for (; count < 4; ++count, scanner.skip(1)) {
    if (scanner.peek() == '_' && atModifier(scanner)) {
      if (startsWithGap) scanner.noteExtension("a modifier after a short swizzle that starts with '_'");
      break;
    }
    if (scanner.peek() == '_' && !startsWithGap) {
      scanner.noteExtension("'_' in a source's swizzle");
      keepsPlaces = true;
      continue;
    }
    const std::optional<Lane> lane = scanner.peek() == '_' ? Lane::X : alphabet.peekLane(scanner);
    if (!lane) break;
    swizzle[count] = atNamelessLane(scanner) ? Lane::X : *lane;
    if (swizzle[count] != *lane) scanner.warn("a capital in a swizzle means x, as it does to AMD's assembler");
  }
  if (count == 0) scanner.failExpecting("a swizzle");
  if (!keepsPlaces) std::fill(swizzle.begin() + count, swizzle.end(), swizzle[count - 1]);
  return swizzle;
}

/// A letter names its lane; any other character takes the next one.
Mask readMask(Scanner& scanner) {
  Mask mask = maskOf(0);
  Alphabet alphabet;
  unsigned next = 0;
  for (; next < 4; ++next, scanner.skip(1)) {
    if (scanner.peek() == '_') continue;
    const std::optional<Lane> lane = alphabet.peekLane(scanner);
    if (!lane) break;
    if (*lane > Lane::W) {
      mask[next] = *lane == Lane::Zero ? Write::Zero : Write::One;
      continue;
    }
    const auto named = static_cast<unsigned>(*lane);
    if (!atNamelessLane(scanner)) {
      if (named < next) scanner.fail("the lanes of a mask must be in the order x, y, z, w");
      next = named;
    }
    if (next != named) scanner.warn("a capital in a mask means the next lane, as it does to AMD's assembler");
    mask[next] = Write::Result;
  }
  if (next == 0) scanner.failExpecting("a mask");
  if (scanner.atLetter()) scanner.noteExtension("a statement right after a mask");
  return mask;
}

void readIndexRegister(Scanner& scanner, Register& reg) {
  const Register index = readName(scanner);
  if (isArray(index.file)) scanner.fail("an index cannot itself be an element of an array");
  Lane lane = Lane::X;
  if (scanner.acceptPunctuation('.')) {
    const Scanner start = scanner;
    lane = readSwizzle(scanner)[0];
    if (lane > Lane::W) start.failExpecting("x, y, z or w");
  } else {
    scanner.noteExtension("an index without its lane");
  }
  reg = reg.indexedBy(index, lane);
}

/// What stands between an array's brackets: a sum of numbers and at most one lane of a register.
void readIndex(Scanner& scanner, Register& reg) {
  for (bool subtracts = false;;) {
    scanner.skipSpace();
    const bool isNumber = scanner.atDigit() || scanner.peek() == '-';
    if (isNumber) {
      if (scanner.accept("-")) subtracts = !subtracts;
      if (!scanner.atDigit()) scanner.failExpecting("a number");
      const std::uint32_t term = scanner.takeUnsigned();
      reg.offset += subtracts ? 0 - term : term;
    } else if (reg.isIndexed() || subtracts) {
      scanner.failExpecting("a number");
    } else {
      readIndexRegister(scanner, reg);
    }
    subtracts = scanner.acceptPunctuation('-');
    if (!subtracts && !scanner.acceptPunctuation('+')) return;
    if (subtracts || isNumber) scanner.noteExtension("an index other than 'N', 'r0.x' or 'r0.x + N'");
  }
}

}  // namespace

bool atRegister(Scanner scanner) {
  const std::string_view name = scanner.takeLetters();
  const bool isOfMacro = equalsIgnoringCase(name, "in") || equalsIgnoringCase(name, "out");
  return isOfMacro || (!name.empty() && fileNamed(name) != File::None);
}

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
  if (atPart(scanner, '.') && scanner.accept(".")) destination.mask = readMask(scanner);
  return destination;
}

Source readSource(Scanner& scanner) {
  Source source{.reg = readRegister(scanner)};
  readModifiers(scanner, source);
  if (atPart(scanner, '.') && scanner.accept(".")) source.swizzle = readSwizzle(scanner);
  readModifiers(scanner, source);
  return source;
}

Destination readResult(Scanner& scanner, const Destination& modifiers) {
  scanner.skipSpace();
  const Scanner start = scanner;
  Destination result = readDestination(scanner);
  result.scale = modifiers.scale;
  result.saturate = modifiers.saturate;
  if ((result.scale != 0 || result.saturate) && isArray(result.reg.file))
    start.noteExtension("a scaled or saturated result in an array");
  return result;
}

void readResultModifiers(Scanner& scanner, Destination& destination) {
  destination.saturate = scanner.accept("_sat");
  destination.scale = static_cast<std::int8_t>(static_cast<int>(scanner.acceptOneOf(spelling::scales).value_or(3)) - 3);
  destination.saturate |= scanner.accept("_sat");
}

}  // namespace brcc::il
