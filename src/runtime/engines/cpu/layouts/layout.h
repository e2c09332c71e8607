// The ways in which a kernel's threads can be laid over vectors, and which of them are worth trying.
#pragma once

#include "runtime/engines/cpu/target.h"
#include "runtime/lift/analyses/shapes.h"
#include "runtime/lift/analyses/walks.h"

namespace brcc::cpu {

enum class Gangs : std::uint8_t {
  InRows,  ///< Neighbours in a row or a group.
  Whole,   ///< The same, but only in the interior of a row, and never short of threads; see codegen/entry_point.cpp.
  DownColumns,  ///< Whole gangs of one vector, each of which goes down its columns.
  AcrossRows,   ///< Several narrow rows, end to end.
  None,         ///< Thread by thread.
};

inline bool areWhole(Gangs gangs) { return gangs == Gangs::Whole || gangs == Gangs::DownColumns; }

struct Layout {
  Gangs gangs = Gangs::InRows;
  std::uint8_t parts = 1;     ///< The vectors of a gang; a power of two.
  bool isQuick = false;       ///< Compiled in haste, to start on.
  bool exceedsCache = false;  ///< Inputs are prefetched, and outputs are written past the cache.
  bool isBatched = false;     ///< Loops take several steps at once, so that a thread that walks a row loads runs.
};

/// What the shape of a launch allows. Launches that agree in it share their code.
struct Room {
  Gangs gangs;  ///< `None` if the threads are too few to be sure of gaining by vectors.
  std::uint8_t parts;
  Gangs ifWhole = Gangs::None;  ///< What the rows are long enough for.
  bool exceedsCache = false;

  /// A group counts as a single row.
  static Room of(const Target& target, std::uint32_t width, std::uint32_t height);
};

bool suitsWholeGangs(const lift::Kernel& kernel, Room room, Choice choice);

lift::Shapes shapesFor(const lift::Kernel& kernel, const Target& target, Gangs gangs);

/// The layouts of a kernel. All of them give the same results, so timing may choose between them.
struct Candidates {
  std::vector<Layout> layouts;  ///< The likeliest to be best comes first.
  /// The others are worth compiling once the kernel runs for this long, in nanoseconds.
  float timeBeforeTuning = 0;
  bool walksDownRows = false;          ///< Whether the gangs of a column should run one after the other.
  ir::Value bottleneck = ir::noValue;  ///< As in `Costs`.
};

Candidates candidatesFor(const lift::Kernel& kernel, const Target& target, Room room, Choice choice);

/// Whether the kernel is so large that LLVM should get it as several functions.
bool isCutIntoPieces(const lift::Kernel& kernel, Layout layout);

/// Puts a quick layout first, if the kernel is large.
void addQuickStart(Candidates& candidates, const lift::Kernel& kernel, const Target& target);

}  // namespace brcc::cpu
