// Joins neighbouring lanes into IL instructions, and moves operands where an instruction needs them elsewhere.
#include <algorithm>
#include <utility>

#include "compiler/emit/literal_pool.h"
#include "compiler/emit/machine.h"
#include "core/il/float_atomic.h"

namespace brcc::emit {
namespace {

using il::File;
using il::Opcode;
using il::Register;

constexpr std::uint32_t resultScratch = scratchRegisters - 1;

class Assembler {
public:
  Assembler(const Allocation& allocation, const SourceManager& sources, il::Program& program)
      : allocation_(allocation), sources_(sources), program_(program), literals_(program.literals) {}

  void run(std::span<const Operation> code) {
    program_.instructions.reserve(code.size());
    while (!code.empty()) {
      std::size_t count = 1;
      while (count < code.size() && canJoin(code.first(count), code[count])) ++count;
      locate(code[0].origin);
      instruction(code.first(count));
      code = code.subspan(count);
    }
  }

private:
  /// What each lane of a source reads; null for a lane that does not matter.
  using Lanes = std::array<const Operand*, 4>;

  Register registerOf(const Operand& operand) const {
    if (operand.isLiteral()) return Register::of(File::Literal);
    if (operand.isTemp()) return Register::of(File::Temp, allocation_.lanes[operand.number].reg);
    const Register element = Register::element(operand.file, operand.number, operand.offset);
    if (operand.index == 0) return element;
    const Lane index = allocation_.lanes[operand.index];
    return element.indexedBy(Register::of(File::Temp, index.reg), static_cast<il::Lane>(index.lane));
  }
  unsigned laneOf(const Operand& operand) const {
    return operand.isTemp() ? allocation_.lanes[operand.number].lane : operand.lane;
  }
  Register scratch(std::uint32_t number) const { return Register::of(File::Temp, allocation_.registerCount + number); }

  bool isSameRegister(const Operand& a, const Operand& b) const {
    if (a.file != b.file) return false;
    if (a.isTemp()) return allocation_.lanes[a.number].reg == allocation_.lanes[b.number].reg;
    return a.isLiteral() || registerOf(a) == registerOf(b);
  }
  bool isSamePlace(const Operand& a, const Operand& b) const {
    return isSameRegister(a, b) && (a.isLiteral() ? a.number == b.number : laneOf(a) == laneOf(b));
  }

  bool canJoin(std::span<const Operation> group, const Operation& next) const {
    const Operation& first = group[0];
    if (next.opcode != first.opcode || (next.form != Form::Lanewise && next.form != Form::Fetch)) return false;
    if (next.number != first.number || next.isGatherIndex != first.isGatherIndex) return false;
    if (next.form == Form::Lanewise && !isSameRegister(next.destination, first.destination)) return false;
    // The check engine reads the lanes of a gather's index as x, y, z, w.
    if (next.isGatherIndex && (next.pack != first.pack || laneOf(next.destination) < laneOf(group.back().destination)))
      return false;

    // R7xx shifts every lane by one count.
    const bool isShift = next.opcode == Opcode::IShl || next.opcode == Opcode::IShr || next.opcode == Opcode::UShr;
    for (unsigned i = 0; i < next.sourceCount; ++i) {
      const Operand& source = next.sources[i];
      if (!isSameRegister(source, first.sources[i]) || source.abs != first.sources[i].abs) return false;
      if ((next.form == Form::Fetch || (isShift && i == 1)) && !isSamePlace(source, first.sources[i])) return false;
    }
    return std::ranges::none_of(group, [&](const Operation& earlier) { return mustFollow(next, earlier); });
  }

  /// One instruction reads all of its sources first, and writes a lane once.
  bool mustFollow(const Operation& next, const Operation& earlier) const {
    if (isSamePlace(next.destination, earlier.destination) || (next.form == Form::Fetch && next.lane == earlier.lane))
      return true;
    return std::ranges::any_of(std::span(next.sources).first(next.sourceCount), [&](const Operand& source) {
      return isSamePlace(source, earlier.destination) ||
             (source.index != 0 && isSamePlace(Operand::temp(source.index), earlier.destination));
    });
  }

  void locate(Location origin) {
    if (origin == 0 || origin == origin_) return;
    origin_ = origin;
    const Position position = sources_.position(origin);
    auto file = std::ranges::find(program_.sourceFiles, position.file);
    if (file == program_.sourceFiles.end()) file = program_.sourceFiles.emplace(file, position.file);
    file_ = file - program_.sourceFiles.begin();
    line_ = position.line;
  }

  void append(il::Instruction instruction) {
    instruction.sourceFile = file_;
    instruction.sourceLine = line_;
    program_.instructions.push_back(instruction);
  }

  void move(Register target, unsigned lane, const il::Source& source) {
    append({.opcode = Opcode::Mov, .destination = {target, il::maskOf(1U << lane)}, .sources = {source}});
  }

  il::Source constant(const std::array<std::uint32_t, 4>& words) {
    if (const std::optional<il::Source> literal = literals_.find(words)) return *literal;
    il::Source computed{scratch(scratchRegisters + computedConstants_++ % constantScratchRegisters)};
    for (unsigned lane = 0; lane < words.size(); ++lane) {
      const auto first = static_cast<unsigned>(std::ranges::find(words, words[lane]) - words.begin());
      computed.swizzle[lane] = static_cast<il::Lane>(first);
      if (first == lane)
        append({Opcode::UMad, {computed.reg, il::maskOf(1U << lane)}, literals_.halvesOf(words[lane])});
    }
    return computed;
  }

  /// All the lanes are in one register, or all are literals.
  il::Source source(Lanes lanes) {
    const Operand* any = *std::ranges::find_if(lanes, [](const Operand* lane) { return lane != nullptr; });
    std::ranges::replace(lanes, nullptr, any);
    il::Source source{.reg = registerOf(*any)};
    if (any->isLiteral()) source = constant({lanes[0]->number, lanes[1]->number, lanes[2]->number, lanes[3]->number});
    source.abs = any->abs;
    for (unsigned i = 0; i < lanes.size(); ++i) {
      if (!any->isLiteral()) source.swizzle[i] = static_cast<il::Lane>(laneOf(*lanes[i]));
      source.negate |= static_cast<unsigned>(lanes[i]->negate) << i;
    }
    return source;
  }

  /// Two words in lanes x and y, and zero in the others.
  il::Source pair(Operand x, Operand y, std::uint32_t scratchNumber) {
    const bool negatesY = std::exchange(y.negate, false);
    const auto isZero = [](const Operand& operand) { return operand.isLiteral() && operand.number == 0; };
    il::Source result{.reg = scratch(scratchNumber)};
    if (isSameRegister(x, y)) {
      result = source({&x, &y});
    } else if (isZero(x) || isZero(y)) {
      result = source({isZero(x) ? &y : &x});
      result.swizzle[isZero(x) ? 0 : 1] = il::Lane::Zero;
    } else {
      move(result.reg, 0, source({&x}));
      move(result.reg, 1, source({&y}));
    }
    result.swizzle[2] = result.swizzle[3] = il::Lane::Zero;
    result.negate = negatesY ? 2 : 0;
    return result;
  }

  /// AMD's tools read a double only from xy or from zw.
  il::Source doubleIn(const Operand& low, const Operand& high, std::uint32_t scratchNumber) {
    il::Source words = pair(low, high, scratchNumber);
    const auto [first, second, third, fourth] = words.swizzle;
    if ((first == il::Lane::X && second == il::Lane::Y) || (first == il::Lane::Z && second == il::Lane::W))
      return words;
    const std::uint8_t negate = std::exchange(words.negate, 0);
    append({.opcode = Opcode::Mov, .destination = {scratch(scratchNumber), il::maskOf(0x3)}, .sources = {words}});
    return {.reg = scratch(scratchNumber), .swizzle = {il::Lane::X, il::Lane::Y, third, fourth}, .negate = negate};
  }

  /// Appends an instruction that can only write each of `targets` to the lane of that number.
  void appendWithFixedLanes(il::Instruction instruction, const Lanes& targets) {
    const Operand* any = *std::ranges::find_if(targets, [](const Operand* target) { return target != nullptr; });
    unsigned mask = 0;
    bool isInPlace = true;
    for (unsigned i = 0; i < targets.size(); ++i) {
      if (targets[i] == nullptr) continue;
      mask |= 1U << i;
      isInPlace &= laneOf(*targets[i]) == i && isSameRegister(*targets[i], *any);
    }
    instruction.destination = {isInPlace ? registerOf(*any) : scratch(resultScratch), il::maskOf(mask)};
    append(instruction);
    for (unsigned i = 0; i < targets.size() && !isInPlace; ++i) {
      if (targets[i] == nullptr) continue;
      move(registerOf(*targets[i]), laneOf(*targets[i]),
           {scratch(resultScratch), il::replicate(static_cast<il::Lane>(i))});
    }
  }

  /// Words in lanes x, y and so on.
  il::Source element(std::span<const Operand> words) {
    const auto isBesideFirst = [&](const Operand& word) { return isSameRegister(word, words[0]); };
    Lanes lanes{};
    for (unsigned i = 0; i < words.size(); ++i) lanes[i] = &words[i];
    if (std::ranges::all_of(words, isBesideFirst)) return source(lanes);
    for (unsigned i = 0; i < words.size(); ++i) move(scratch(0), i, source({&words[i]}));
    return {scratch(0)};
  }

  /// Four coordinates, of which the last are mostly 0.
  il::Source position(std::span<const Operand> words) {
    while (words.size() > 1 && words.back().isLiteral() && words.back().number == 0)
      words = words.first(words.size() - 1);
    il::Source result = element(words);
    std::fill(result.swizzle.begin() + words.size(), result.swizzle.end(), il::Lane::Zero);
    return result;
  }

  void store(const Operation& operation) {
    const il::Source words = element(std::span(operation.sources).subspan(1, operation.sourceCount - 1));
    append({.opcode = operation.opcode,
            .sources = {source({operation.sources.data()}), words},
            .number = operation.number});
  }

  void addFloat(const Operation& operation) {
    const il::FloatAddition addition{operation.opcode == Opcode::LdsReadCmp, operation.number,
                                     source({&operation.sources[0]}), source({&operation.sources[1]}),
                                     scratch(resultScratch)};
    move(addition.scratch, 0, constant({}));
    for (const il::Instruction& instruction : addition.loop()) append(instruction);
    if (operation.destination.isTemp())
      move(registerOf(operation.destination), laneOf(operation.destination),
           {addition.scratch, il::replicate(il::Lane::X)});
  }

  void instruction(std::span<const Operation> group) {
    const Operation& first = group[0];
    if (first.form == Form::Store) return store(first);
    if (first.form == Form::FloatAddition) return addFloat(first);
    il::Instruction instruction{
        .opcode = first.opcode, .number = first.number, .variant = first.variant, .isGatherIndex = first.isGatherIndex};
    const bool takesPairs = first.form == Form::Fetch || first.form == Form::Doubles || first.form == Form::WideAtomic;
    if (first.opcode == Opcode::Read) instruction.sources[0] = position(std::span(first.sources).first(4));
    for (unsigned i = 0; i < first.sourceCount && first.opcode != Opcode::Read; i += takesPairs ? 2 : 1) {
      if (takesPairs) {
        const Operand &x = first.sources[i], &y = first.sources[i + 1];
        const bool isDouble = il::dataOf(first.opcode, i / 2) == il::Data::Double;
        instruction.sources[i / 2] = isDouble ? doubleIn(x, y, i / 2) : pair(x, y, i / 2);
        continue;
      }
      Lanes lanes{};
      for (const Operation& operation : group) lanes[laneOf(operation.destination)] = &operation.sources[i];
      instruction.sources[i] = source(lanes);
    }

    Lanes targets{};
    unsigned mask = 0;
    for (const Operation& operation : group) {
      targets[operation.lane] = &operation.destination;
      mask |= 1U << laneOf(operation.destination);
    }
    const Operand high = Operand::temp(first.highDestination);
    if (first.highDestination != 0) targets[1] = &high;
    const bool givesOneWord = first.opcode == Opcode::LdsLoad || (first.isAtomic() && first.destination.isTemp());
    const bool hasFixedLanes = first.form == Form::Fetch || givesOneWord || first.highDestination != 0;
    if (hasFixedLanes) return appendWithFixedLanes(instruction, targets);
    instruction.destination = {registerOf(first.destination), il::maskOf(mask)};
    append(instruction);
  }

  const Allocation& allocation_;
  const SourceManager& sources_;
  il::Program& program_;
  LiteralPool literals_;
  std::uint32_t computedConstants_ = 0;
  Location origin_ = 0;
  std::uint32_t file_ = 0, line_ = 0;
};

}  // namespace

void assemble(const Machine& machine, const Allocation& allocation, const SourceManager& sources,
              il::Program& program) {
  Assembler(allocation, sources, program).run(machine.code);
}

}  // namespace brcc::emit
