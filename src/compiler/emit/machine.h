// IL before registers are chosen: one operation for each 32-bit lane, run in order.
//
// The lanes of a vector are neighbours. Allocation tries to give them one register, and assembly joins them into one
// instruction where that worked, so correctness never depends on it.
#pragma once

#include <span>

#include "core/il/program.h"
#include "core/ir/ir.h"
#include "core/signature/signature.h"
#include "core/support/source.h"

namespace brcc::emit {

/// A virtual lane. 0 is none.
using Word = std::uint32_t;

struct Operand {
  il::File file = il::File::None;  ///< A Temp is a word, and a Literal is its bits.
  std::uint8_t lane = 0;
  bool negate = false;
  bool abs = false;
  std::uint32_t number = 0;
  std::uint32_t offset = 0;
  Word index = 0;

  static Operand temp(Word word) { return {.file = il::File::Temp, .number = word}; }
  static Operand literal(std::uint32_t bits) { return {.file = il::File::Literal, .number = bits}; }
  bool isTemp() const { return file == il::File::Temp; }
  bool isLiteral() const { return file == il::File::Literal; }
  bool isPlainTemp() const { return isTemp() && !negate && !abs; }
};

/// How an opcode lays its operands over the lanes of a register.
enum class Form : std::uint8_t {
  Lanewise,
  Scalar,         ///< Reads replicated sources, and cannot be joined.
  Fetch,          ///< The sources make one address, and `lane` is the word that it takes.
  Store,          ///< An index, and then the words of one element.
  Doubles,        ///< The sources come in pairs, and so does the result unless it is a float.
  Atomic,         ///< Like Scalar, but it stays even if its result is unused.
  FloatAddition,  ///< An atomic that becomes a loop; see il/float_atomic.h.
  WideAtomic,     ///< Like Doubles, but it stays.
  Control,
};

struct Operation {
  il::Opcode opcode = il::Opcode::Mov;
  Form form = Form::Lanewise;
  std::uint8_t lane = 0;
  std::uint8_t variant = 0;
  std::uint8_t sourceCount = 0;
  bool isGatherIndex = false;
  std::uint32_t number = 0;
  std::uint32_t pack = 0;
  std::uint32_t origin = 0;
  Operand destination;
  Word highDestination = 0;
  std::array<Operand, 6> sources;

  bool isAtomic() const { return form == Form::Atomic || form == Form::FloatAddition || form == Form::WideAtomic; }
  bool isCopy() const { return opcode == il::Opcode::Mov && sources[0].isPlainTemp(); }

  /// Call `visit` with a reference to each word.
  template <class Visit>
  void forEachRead(Visit visit) {
    for (Operand& source : std::span(sources).first(sourceCount)) {
      if (source.isTemp()) visit(source.number);
      if (source.index != 0) visit(source.index);
    }
    if (destination.index != 0) visit(destination.index);
  }
  template <class Visit>
  void forEachWrite(Visit visit) {
    if (destination.isTemp()) visit(destination.number);
    if (highDestination != 0) visit(highDestination);
  }
};

struct Machine {
  std::vector<Operation> code;
  Word variableEnd = 1;  ///< Words below it hold variables. The others are written once.
  Word wordEnd = 1;
};

/// The positions in the code between which a word must keep its value.
struct Interval {
  std::uint32_t first = ~0U;
  std::uint32_t last = 0;
};

struct Lane {
  std::uint32_t reg = 0;
  std::uint8_t lane = 0;
};

/// Assembly uses these after the allocated ones: one for each source of an instruction, and one for its result.
inline constexpr std::uint32_t scratchRegisters = 4;
/// After those, one for each source of an instruction whose constants have no room among the literals.
inline constexpr std::uint32_t constantScratchRegisters = 4;

struct Allocation {
  std::vector<Lane> lanes;  ///< By word.
  std::uint32_t registerCount = 0;
};

Machine selectInstructions(const ir::Function& function, signature::Form form, bool optimizes);
std::vector<Interval> liveIntervals(Machine& machine);
/// Removes the operations whose results are unused, and the copies whose two sides can be one word.
void coalesce(Machine& machine);
Allocation allocateRegisters(Machine& machine);
/// Adds the instructions and their literals to `program`.
void assemble(const Machine& machine, const Allocation& allocation, const SourceManager& sources, il::Program& program);

}  // namespace brcc::emit
