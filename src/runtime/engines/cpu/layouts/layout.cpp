#include "runtime/engines/cpu/layouts/layout.h"

#include <algorithm>
#include <bit>

#include "runtime/engines/cpu/atomics.h"
#include "runtime/engines/cpu/layouts/access_kinds.h"
#include "runtime/engines/cpu/layouts/costs.h"
#include "runtime/engines/cpu/layouts/gang_size.h"
#include "runtime/lift/analyses/siblings.h"

namespace brcc::cpu {
namespace {

using ir::Op;

/// An alternative takes about ten milliseconds to compile, once, and can make a kernel many times as fast.
constexpr float beforeLikelyAlternative = 1e6F;
constexpr float beforeUnlikelyAlternative = 1e8F;
/// The estimates can be out by this factor.
constexpr float doubt = 4;
/// A kernel of this many instructions takes a noticeable time to compile well.
constexpr std::size_t largeKernel = 1200;
/// Calls between pieces slow good code by a third, so that is cut only where compiling it whole would take seconds.
constexpr std::size_t hugeKernel = 4000;
/// Quick code gives way when it has run for about a quarter of that time.
constexpr float patiencePerInstruction = 2e4F;

bool usesOrderOfAtomics(const lift::Kernel& kernel) {
  return kernel.has(Op::Atomic) && (kernel.isCompute() || !Atomics(kernel).onlyAccumulate());
}

/// Threads that touch the same element see each other's stores in an order that depends on the layout. They cannot
/// if a memory is stored to in one place outside loops, and read only at the same element, which is the thread's own.
bool dependsOnLayout(const lift::Kernel& kernel, const lift::Shapes& shapes) {
  const ir::Function& f = kernel.function;
  std::vector<ir::Value> storedAt(kernel.memories.size());
  std::vector<unsigned> storedLanes(kernel.memories.size());
  const auto isCommon = [&](const ir::Inst& inst) {
    return lift::isAccess(inst.op) &&
           (kernel.memories[inst.imm].isScattered() || kernel.memories[inst.imm].space == lift::Space::Shared);
  };
  bool depends = usesOrderOfAtomics(kernel);
  f.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = f[value];
    if (inst.op != Op::Store || !isCommon(inst)) return;
    depends |= (storedAt[inst.imm] != ir::noValue && storedAt[inst.imm] != inst.args[0]) ||
               (storedLanes[inst.imm] >> inst.lane & 1) != 0;
    storedAt[inst.imm] = inst.args[0];
    storedLanes[inst.imm] |= 1U << inst.lane;
  });
  const auto visit = [&](const auto& self, ir::BlockId block, bool isInLoop) -> void {
    for (const ir::Value value : f.blocks[block]) {
      const ir::Inst& inst = f[value];
      for (unsigned i = 0; i < inst.blockCount(); ++i) self(self, inst.imm + i, isInLoop || inst.op == Op::Loop);
      if (!isCommon(inst) || storedAt[inst.imm] == ir::noValue) continue;
      const lift::Shape& index = shapes[inst.args[0]];
      const bool isOwn = inst.args[0] == storedAt[inst.imm] && index.isCertain && index.stride != 0;
      depends |= isInLoop || (inst.op == Op::Load && !isOwn);
    }
  };
  visit(visit, ir::Function::entry, false);
  return depends;
}

/// In instructions. An access or a branch brings several with it.
std::size_t sizeOf(const lift::Kernel& kernel) {
  std::size_t size = 0;
  kernel.function.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = kernel.function[value];
    size += lift::isAccess(inst.op) || inst.blockCount() != 0 ? 8 : 1;
  });
  return size;
}

bool needsGangs(const lift::Kernel& kernel) {
  const bool hasSharedMemory = std::ranges::count(kernel.memories, lift::Space::Shared, &lift::Memory::space) != 0;
  return kernel.has(Op::Barrier) || (hasSharedMemory && kernel.groupSize > 1);
}

}  // namespace

Room Room::of(const Target& target, std::uint32_t width, std::uint32_t height) {
  if (4 * width <= 3 * target.lanes && width * height >= target.lanes)
    return {Gangs::AcrossRows, usefulParts(target, width * height)};
  return {4 * width <= target.lanes ? Gangs::None : Gangs::InRows, usefulParts(target, width),
          width >= 4 * target.lanes             ? Gangs::Whole
          : width >= target.lanes && height > 1 ? Gangs::DownColumns
                                                : Gangs::None};
}

bool suitsWholeGangs(const lift::Kernel& kernel, Room room, Choice choice) {
  const bool hasArrays = std::ranges::count(kernel.memories, lift::Space::Private, &lift::Memory::space) != 0;
  // A loop needs several vectors in flight.
  const bool fits = room.ifWhole == Gangs::Whole || (room.ifWhole == Gangs::DownColumns && !kernel.has(Op::Loop));
  return fits && !kernel.isCompute() && choice != Choice::Threads && !hasArrays && sizeOf(kernel) < largeKernel &&
         !usesOrderOfAtomics(kernel);
}

lift::Shapes shapesFor(const lift::Kernel& kernel, const Target& target, Gangs gangs) {
  return lift::findShapes(kernel, gangs == Gangs::AcrossRows ? lift::Axis::Both : lift::Axis::Columns, target.lanes);
}

Candidates candidatesFor(const lift::Kernel& kernel, const Target& target, Room room, Choice choice) {
  const lift::Shapes shapes = shapesFor(kernel, target, room.gangs);
  const std::vector<lift::Walk> walks = walksToFollow(kernel, shapes, target);
  const Layout ganged{room.gangs == Gangs::None ? Gangs::InRows : room.gangs,
                      chooseParts(kernel, shapes, target, room.parts, walks)};
  const Layout alone{Gangs::None};
  const Costs costs = estimateCosts(kernel, shapes, walks, room.gangs == Gangs::None ? 1 : target.lanes);
  Candidates candidates{.layouts = {ganged},
                        .walksDownRows = std::ranges::any_of(walks, &lift::Walk::isDownRows),
                        .bottleneck = costs.bottleneck};
  Candidates onlyAlone{.layouts = {alone}, .bottleneck = costs.bottleneck};
  const auto isInLoop = [](const lift::Walk& walk) { return walk.step != 0 && !walk.isDownRows; };
  const bool walksInLoop = std::ranges::any_of(walks, isInLoop) && sizeOf(kernel) < largeKernel;
  const Layout batched{.gangs = ganged.gangs, .parts = ganged.parts, .isBatched = true};
  if (choice == Choice::Gangs && walksInLoop) candidates.layouts = {batched};
  if (needsGangs(kernel) || choice == Choice::Gangs) return candidates;
  if (choice == Choice::Threads) return onlyAlone;

  const bool prefersThreads = costs.alone < costs.ganged;
  if (dependsOnLayout(kernel, shapes)) return prefersThreads ? onlyAlone : candidates;

  const bool isClose = costs.hasUnevenLoops || costs.alone < doubt * costs.ganged;
  if (isClose || costs.mayGather)
    candidates.layouts.insert(prefersThreads ? candidates.layouts.begin() : candidates.layouts.end(), alone);
  if (costs.hasUnevenLoops && ganged.parts > 1) candidates.layouts.push_back({ganged.gangs, 1});
  if (walksInLoop) candidates.layouts.push_back(batched);
  candidates.timeBeforeTuning = isClose || walksInLoop ? beforeLikelyAlternative : beforeUnlikelyAlternative;
  return candidates;
}

bool isCutIntoPieces(const lift::Kernel& kernel, Layout layout) {
  return sizeOf(kernel) >= (layout.isQuick ? largeKernel : hugeKernel);
}

void addQuickStart(Candidates& candidates, const lift::Kernel& kernel, const Target& target) {
  if (sizeOf(kernel) < largeKernel) return;
  Layout quick = candidates.layouts.front();
  if (!needsGangs(kernel) && !dependsOnLayout(kernel, shapesFor(kernel, target, quick.gangs))) quick = {Gangs::None};
  quick.isQuick = true;
  candidates.layouts.insert(candidates.layouts.begin(), quick);
  candidates.timeBeforeTuning = patiencePerInstruction * static_cast<float>(sizeOf(kernel));
}

}  // namespace brcc::cpu
