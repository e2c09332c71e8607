// The sizes that the groups of a tiled technique work with.
#pragma once

#include <algorithm>
#include <cstdint>

#include "compiler/sema/walk.h"
#include "core/il/limits.h"
#include "core/signature/signature.h"

namespace brcc::abi::tiles {

inline constexpr std::uint32_t threads = signature::threadsOfGroupedTile;
/// In the tables of a group that accumulates, together.
inline constexpr std::uint32_t tableWords = 4096;

/// Whether the kernel is so short that memory sets its pace, and that a shader may hold a copy of it for each element
/// of a batch.
inline bool isBrief(const sema::Function& kernel) {
  constexpr unsigned fewExpressions = 24;
  unsigned expressions = 0;
  bool hasLoop = false;
  sema::forEachExpression(*kernel.body, [&](const sema::Expr&) { ++expressions; });
  sema::forEachStatement(*kernel.body, [&](const sema::Stmt& stmt) { hasLoop |= stmt.kind == sema::StmtKind::Loop; });
  return expressions <= fewExpressions && !hasLoop && kernel.callees.empty();
}

/// The elements that a thread loads before it works on the first, which keeps a GPU's memory busy. CPUs count pushes
/// with groups too, and would take long to compile many copies.
inline std::uint32_t batchOf(const sema::Function& kernel) {
  if (!kernel.vouts.empty()) return 5;  // It divides their round.
  return isBrief(kernel) ? 16 : 4;
}

/// The same for a brief reduction, whose tiles are short.
inline constexpr std::uint32_t foldedBatch = 8;

/// The most neighbouring elements that a thread scans in shared memory, beside two partial results; 0 if not even one
/// fits. It is odd, so that threads meet in no bank. A round is long, since it may wait for those of other groups.
constexpr std::uint32_t itemsPerThread(std::uint32_t elementWords) {
  constexpr std::uint32_t mostItems = 47, partials = 2, slotsIn = il::limits::sharedBytes / (4 * threads);
  if (slotsIn / elementWords <= partials) return 0;
  return (std::min(slotsIn / elementWords - partials, mostItems) - 1) | 1;
}

/// The same for the counts of a compaction. A long round needs a thread to keep its inputs in registers.
constexpr std::uint32_t pushingItemsPerThread(bool isSinglePass, std::uint32_t inputWords) {
  return isSinglePass && inputWords == 1 ? 45 : 15;
}

}  // namespace brcc::abi::tiles
