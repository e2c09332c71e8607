#include "runtime/engines/cpu/layouts/gang_size.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "runtime/engines/cpu/layouts/narrow_lanes.h"
#include "runtime/lift/analyses/siblings.h"

namespace brcc::cpu {
namespace {

/// Enough to hide the latency of any instruction.
constexpr unsigned usualParts = 4;
/// Each thread that walks a row keeps lines of its own in the cache.
constexpr unsigned partsThatWalk = 2;
/// Changing gangs at a barrier costs more than spilling does.
constexpr unsigned partsWithBarriers = 16;
/// A group that is one gang never changes.
constexpr unsigned partsOfWholeGroup = 32;
/// Code beyond this many vector instructions is slow to compile, and has enough work in flight without more parts.
constexpr std::size_t maxCodeSize = 1600;
/// An access brings shuffles and a slow path with it.
constexpr std::size_t accessSize = 6;

std::size_t wordsOf(ir::Type type) { return isWide(type) ? 2 : type != ir::Type::Void; }

struct CodeSize {
  std::size_t accesses = 0, arithmetic = 0;
  std::size_t loadedBytes = 0;  ///< For each thread. A gang loads whole elements, whichever of their lanes it uses.
};

CodeSize codeSizeOf(const lift::Kernel& kernel, const lift::Shapes& shapes) {
  const ir::Function& function = kernel.function;
  const std::vector<lift::Siblings> siblings = lift::groupAccesses(function);
  CodeSize size;
  function.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = function[value];
    if (lift::isAccess(inst.op)) {
      size.accesses += shapes[inst.args[0]].isUniform() ? 1 : accessSize;
      if (inst.op == ir::Op::Fetch && !shapes[value].isUniform() && !siblings[value].empty())
        size.loadedBytes += std::max(kernel.memories[inst.imm].format.bytes(), 4U);
    } else if (!shapes[value].isUniform()) {
      size.arithmetic += wordsOf(inst.type);
    }
  });
  return size;
}

/// The most vector registers that one part carries around any innermost loop.
std::size_t carriedBy(const ir::Function& function, const lift::Shapes& shapes) {
  std::size_t most = 0;
  function.walk(ir::Function::entry, [&](ir::Value loop) {
    if (function[loop].op != ir::Op::Loop) return;
    std::vector<bool> isSet(function.variables.size());
    std::size_t carried = 0;
    bool isInnermost = true;
    function.walk(function[loop].imm, [&](ir::Value value) {
      const ir::Inst& inst = function[value];
      isInnermost &= inst.op != ir::Op::Loop;
      if (inst.op != ir::Op::Set || isSet[inst.imm] || !shapes.variables[inst.imm].isVarying) return;
      isSet[inst.imm] = true;
      carried += wordsOf(function.variables[inst.imm]);
    });
    if (isInnermost) most = std::max(most, carried);
  });
  return most;
}

/// The most vector registers that one part needs at once, in a kernel without loops.
std::size_t pressureOf(const ir::Function& function, const lift::Shapes& shapes) {
  std::vector<ir::Value> order;
  function.walk(ir::Function::entry, [&](ir::Value value) { order.push_back(value); });
  std::vector<bool> isLive(function.insts.size());
  std::size_t live = 0, most = 0;
  for (const ir::Value value : std::views::reverse(order)) {
    if (isLive[value]) live -= wordsOf(function[value].type);
    for (const ir::Value operand : function[value].operands()) {
      if (!shapes[operand].isVarying || isLive[operand]) continue;
      isLive[operand] = true;
      live += wordsOf(function[operand].type);
    }
    most = std::max(most, live);
  }
  return most;
}

/// A kernel that loads many words, or does little but move wide elements, has several vectors in flight in one part,
/// and spills with more.
unsigned partsToHideLatency(const lift::Kernel& kernel, CodeSize size, const Target& target) {
  if (kernel.has(ir::Op::Loop)) return usualParts;
  constexpr std::size_t cacheLine = 64, manyLines = 5, veryManyLines = 24;
  const std::size_t lines = size.loadedBytes * target.lanes / cacheLine;
  unsigned inFlight = lines >= veryManyLines ? 4 : lines >= manyLines ? 2 : 1;
  for (const lift::Memory& memory : kernel.memories) {
    if (memory.isStream() && size.arithmetic <= size.accesses) inFlight = std::max(inFlight, memory.format.bytes() / 4);
  }
  return usualParts / inFlight;
}

}  // namespace

std::uint8_t usefulParts(const Target& target, std::uint32_t width) {
  return std::min(std::bit_ceil((width - 1) / target.lanes + 1), usualParts);
}

std::uint8_t chooseParts(const lift::Kernel& kernel, const lift::Shapes& shapes, const Target& target, unsigned useful,
                         const std::vector<lift::Walk>& walks) {
  const bool hasBarriers = kernel.has(ir::Op::Barrier);
  const CodeSize size = codeSizeOf(kernel, shapes);
  const bool isStraight = !hasBarriers && !kernel.has(ir::Op::Loop);
  // All the parts of a narrow value share a register or two.
  const bool isNarrow = isStraight && NarrowLanes(kernel, shapes).coversAllStores();
  if (!isNarrow) useful = std::min(useful, partsToHideLatency(kernel, size, target));
  if (std::ranges::any_of(walks, &lift::Walk::step)) useful = std::min(useful, partsThatWalk);
  const std::size_t carried = isNarrow ? 0 : (isStraight ? pressureOf : carriedBy)(kernel.function, shapes);
  const unsigned wholeGroup = kernel.groupSize / target.lanes;
  if (hasBarriers && std::has_single_bit(kernel.groupSize) && wholeGroup != 0 && wholeGroup <= partsOfWholeGroup &&
      kernel.groupSize <= shapes.maxThreads && wholeGroup * (size.accesses + size.arithmetic) <= 2 * maxCodeSize)
    return wholeGroup;
  const auto fits = [&](unsigned parts) {
    if (parts > useful && (!hasBarriers || kernel.groupSize % (parts * target.lanes) != 0)) return false;
    return parts * target.lanes <= shapes.maxThreads && parts * (size.accesses + size.arithmetic) <= maxCodeSize &&
           parts * carried <= target.registers;
  };
  unsigned parts = partsWithBarriers;
  while (parts > 1 && !fits(parts)) parts /= 2;
  return parts;
}

}  // namespace brcc::cpu
