#include "core/il/target.h"

#include <fmt/format.h>

#include <set>

namespace brcc::il {
namespace {

bool needsEvergreen(const Instruction& instruction) {
  using enum Opcode;
  constexpr std::array opcodes{Fma, ICountBits, FirstBitHigh, DMin, DMax, DSqrt, DRcp, DRsq, DMov, DMovc, BufInfo};
  const Opcode opcode = instruction.opcode;
  const bool takesOneWord = accessesSharedArray(opcode) && opcode != LdsLoadVec && opcode != LdsStoreVec;
  return instruction.isFromEvergreen || info(opcode).family == Family::Atomic || takesOneWord ||
         std::ranges::count(opcodes, opcode) != 0;
}

bool definesOnlyX(Opcode opcode) { return opcode >= Opcode::LdsLoad && opcode <= Opcode::LdsLoadUShort; }

class TargetChecker {
public:
  TargetChecker(const Program& program, Target target, Diagnostics& diagnostics)
      : program_(program), isR700_(target == Target::R700), diagnostics_(diagnostics) {}

  void run() {
    isR700_ ? checkR700Declarations() : checkEvergreenDeclarations();
    if (!program_.uavs.empty() && usesGlobalBuffer(program_))
      error(program_.uavs[0].line, "a shader cannot have both UAVs and g[]");
    checkRegisters();
    for (const Literal& literal : program_.literals) {
      if (literal.number >= radeon::literals)
        error(literal.line, fmt::format("AMD's assembler takes no literal beyond l{}", radeon::literals - 1));
    }
    unsigned depth = 0;
    for (const Instruction& instruction : program_.instructions) {
      depth += opensBlock(instruction.opcode);
      depth -= closesBlock(instruction.opcode);
      checkInstruction(instruction, depth != 0);
    }
  }

private:
  /// The instructions of a composite have one line.
  void error(std::uint32_t line, std::string message) {
    if (reported_.emplace(line, message).second) diagnostics_.add({Severity::Error, line, 0, std::move(message)});
  }

  std::uint32_t firstLine() const { return program_.instructions.empty() ? 1 : program_.instructions[0].line; }

  void checkR700Declarations() {
    if (program_.hasVariableGroup) error(firstLine(), "dcl_max_thread_per_group needs Evergreen");
    if (program_.uavs.size() > radeon::r700Uavs) error(program_.uavs.back().line, "R7xx has only one UAV");
    for (const Buffer& uav : program_.uavs) {
      if (uav.kind > Buffer::Kind::Structured) error(uav.line, "a typed or arena UAV needs Evergreen");
    }
    for (const SharedArray& array : program_.sharedArrays) {
      if (array.stride * program_.threadsPerGroup != array.size)
        error(array.line, "on R7xx a shared array has one struct for each thread");
    }
    if (4 * program_.ldsDwordsPerThread * program_.threadsPerGroup > radeon::r700SharedBytes)
      error(firstLine(), fmt::format("a group on R7xx shares at most {} bytes", radeon::r700SharedBytes));
  }

  void checkEvergreenDeclarations() {
    if (program_.ldsDwordsPerThread != 0)
      error(firstLine(), "dcl_lds_size_per_thread, lds_read_vec and lds_write_vec are only for R7xx");
    for (const Buffer& uav : program_.uavs) {
      const bool isOfCounters = uav.number == counterUav && uav.kind == Buffer::Kind::Raw;
      if (uav.number >= radeon::evergreenUavs && !isOfCounters)
        error(uav.line, fmt::format("Evergreen has no UAV beyond number {}", radeon::evergreenUavs - 1));
    }
  }

  void checkRegisters() {
    std::set<std::uint32_t> temporaries;
    for (const Instruction& instruction : program_.instructions) {
      if (instruction.destination.reg.file == File::Temp) temporaries.insert(instruction.destination.reg.number);
    }
    std::size_t count = temporaries.size();
    for (const Array& array : program_.indexedTemps) count += array.size;
    if (count > radeon::temporaries) {
      error(firstLine(),
            fmt::format("it needs {} registers, local arrays included, and there are {}", count, radeon::temporaries));
    }
  }

  void checkInstruction(const Instruction& instruction, bool isInBlock) {
    if (isR700_ && needsEvergreen(instruction)) error(instruction.line, "this instruction needs Evergreen");
    if (isWideAtomic(instruction.opcode)) error(instruction.line, "no Radeon has atomics of 64 bits");
    const bool isPlainAtomic = instruction.opcode == Opcode::UavAtomic || instruction.opcode == Opcode::LdsAtomic;
    if (isPlainAtomic && Atomic{instruction.variant} == Atomic::Exchange)
      error(instruction.line, "AMD's assembler has no exchange that only stores");
    if (definesOnlyX(instruction.opcode) && instruction.destination.mask != maskOf(1))
      error(instruction.line, fmt::format("{} defines only lane x", info(instruction.opcode).spelling));
    if (isInBlock && instruction.opcode == Opcode::Fence && (instruction.number & FenceThreads) != 0)
      diagnostics_.add(
          {Severity::Warning, instruction.line, 0, "the IL guide forbids a barrier in a loop or a branch"});
  }

  const Program& program_;
  bool isR700_;
  Diagnostics& diagnostics_;
  std::set<std::pair<std::uint32_t, std::string>> reported_;
};

}  // namespace

void checkTarget(const Program& program, Target target, Diagnostics& diagnostics) {
  TargetChecker(program, target, diagnostics).run();
}

}  // namespace brcc::il
