#include "runtime/engines/gpu/source/tiling.h"

#include <algorithm>
#include <numeric>

#include "core/ir/editor.h"
#include "runtime/engines/gpu/source/wide_loads.h"
#include "runtime/lift/analyses/shapes.h"
#include "runtime/lift/analyses/siblings.h"

namespace brcc::gpu {
namespace {

using namespace ir;
using lift::Axis;
using lift::Space;
using Kind = lift::Parameter::Kind;

/// A larger kernel has enough work of its own in flight, and four of it would crowd the registers.
constexpr std::size_t maxInstructions = 250;
/// The threads of a stencil's tile have most of their work in common.
constexpr std::size_t maxInteriorInstructions = 400;
/// Four times this still leaves room for many groups on a compute unit.
constexpr std::size_t maxSharedBytes = 4096;
/// The last tile overlaps the one before it; with this many, that wastes little.
constexpr std::uint32_t minTiles = 16;
/// The work-items that run in step with one at an edge wait for it, and in a narrower launch those are too many.
constexpr std::uint32_t minStencilWidth = 1024;
constexpr std::uint32_t fillsOfHugeLaunch = 16;
/// A group then reads four unbroken runs of a row.
constexpr std::uint32_t rowStep = usualGroupSize;
/// A smaller group would leave lanes of any GPU idle.
constexpr std::uint32_t minGroupSize = 32;

std::uint32_t stepOf(Tiling tiling) { return tiling == Tiling::AlongRow ? rowStep : 1; }
Axis axisOf(Tiling tiling) { return tiling >= Tiling::AlongColumn ? Axis::Rows : Axis::Columns; }

std::uint32_t threadsOf(Tiling tiling) {
  if (tiling == Tiling::Stencil) return 2 * threadsPerTile;
  return tiling == Tiling::Single ? 1 : threadsPerTile;
}

std::uint32_t tilesOver(std::uint32_t extent, Tiling tiling) {
  const std::uint32_t span = stepOf(tiling) * threadsOf(tiling);
  return (extent + span - 1) / span;
}

bool mayTile(const lift::Kernel& kernel, const lift::Shapes& shapes) {
  std::size_t sharedBytes = 0;
  bool readsGlobal = false;
  kernel.function.walk(Function::entry, [&](Value value) {
    const Inst& inst = kernel.function[value];
    readsGlobal |= inst.op == Op::Load && kernel.memories[inst.imm].isScattered();
  });
  // A group that two tiles run would race with itself, and its threads could part at a barrier.
  if (readsGlobal && kernel.has(Op::Barrier)) return false;
  // Where tiles overlap, a thread runs twice.
  if (kernel.has(Op::Atomic)) return false;
  for (const lift::Memory& memory : kernel.memories) {
    if (memory.space == Space::Private) return false;
    if (memory.space == Space::Shared) sharedBytes += std::size_t{memory.size} * memory.format.bytes();
  }
  return sharedBytes <= maxSharedBytes && std::ranges::none_of(shapes.loops, &lift::LoopShape::breaksApart);
}

/// Whether it is a sum of multiples of the strides of views.
bool isRowStart(const lift::Kernel& kernel, Value value) {
  const Function& f = kernel.function;
  const auto isStride = [&](Value factor) {
    const Kind kind = f[factor].op == Op::Parameter ? kernel.parameters[f[factor].imm].kind : Kind::Derived;
    return kind == Kind::InputStride || kind == Kind::OutputStride;
  };
  if (f[value].op == Op::IAdd) return isRowStart(kernel, f[value].args[0]) && isRowStart(kernel, f[value].args[1]);
  return f[value].op == Op::IMul && std::ranges::any_of(f[value].operands(), isStride);
}

/// The start of the row, if an access to an input or an output is at the thread's own column.
Value rowOfOwnColumn(const lift::Kernel& kernel, const Inst& access) {
  const Inst& index = kernel.function[access.args[0]];
  for (unsigned i = 0; i < 2 && kernel.memories[access.imm].space <= Space::Output && index.op == Op::IAdd; ++i) {
    if (lift::axisOf(kernel.function[index.args[i]]) == Axis::Columns && isRowStart(kernel, index.args[1 - i]))
      return index.args[1 - i];
  }
  return noValue;
}

/// By memory: whether it is accessed as vectors. Empty if packing would scatter accesses that are consecutive now.
std::vector<bool> findPackedMemories(const lift::Kernel& kernel, const lift::Shapes& shapes) {
  std::vector<bool> isPacked(kernel.memories.size(), true), isConsecutive(isPacked.size());
  kernel.function.walk(Function::entry, [&](Value value) {
    const Inst& inst = kernel.function[value];
    if (!lift::isAccess(inst.op)) return;
    if (kernel.memories[inst.imm].format.lanes != 1 || rowOfOwnColumn(kernel, inst) == noValue)
      isPacked[inst.imm] = false;
    if (shapes[inst.args[0]].stride != 0) isConsecutive[inst.imm] = true;
  });
  return isPacked == isConsecutive ? isPacked : std::vector<bool>();
}

/// Copies the kernel once for each thread of a tile. The copies share the loops and branches that they take alike.
class Tiler {
public:
  Tiler(lift::Kernel& kernel, const lift::Shapes& shapes, Tiling tiling, std::vector<bool> isPacked = {})
      : kernel_(kernel),
        tiling_(tiling),
        old_(kernel),
        shapes_(shapes),
        siblings_(lift::groupAccesses(old_.function)),
        isPacked_(std::move(isPacked)),
        e_(kernel.function),
        copies_(threadsOf(tiling)) {
    kernel.function = {};
    isPacked_.resize(kernel.memories.size());
    for (std::uint32_t i = 0; i < copies_.size(); ++i) {
      Copy& copy = copies_[i];
      copy.number = i;
      copy.values.resize(old_.function.insts.size());
      for (const Type type : old_.function.variables) e_.function().addVariable(type);
      place(copy, e_.i32(i));
      for (std::size_t number = 0; number < old_.memories.size(); ++number) {
        lift::Memory memory = old_.memories[number];
        if (isPacked_[number]) kernel.memories[number].format.lanes = threadsPerTile;
        memory.number = memory.number * copies_.size() + i;
        copy.memories.push_back(memory.isBound() ? number : kernel.memories.size());
        if (!memory.isBound()) kernel.memories.push_back(memory);
      }
    }
  }

  void run() { copyBlock(Function::entry, copies_); }

  /// The threads of a tile take the interior's side of `branch` together. Near an edge, they run one after another.
  void runAround(Value branch) {
    const Inst sides = old_.function[branch];
    const Block& entry = old_.function.blocks[Function::entry];
    const std::span before(entry.begin(), entry.end() - 1);
    copyAll(before, copies_);
    Value areInterior = e_.boolean(true);
    for (const Copy& copy : copies_) areInterior = e_.op(Op::And, areInterior, copy.values[sides.args[0]]);
    const BlockId branches = e_.addNested(Op::If, areInterior);
    e_.appendTo(branches);
    copyBlock(sides.imm, copies_);

    e_.appendTo(branches + 1);
    const std::span alone = std::span(copies_).first(1);
    forEachThread([&](Value number) {
      place(alone[0], number);
      copyAll(before, alone);
      copyBlock(sides.imm + 1, alone);
    });
  }

private:
  struct Copy {
    std::uint32_t number;
    std::vector<Value> values;
    std::vector<std::size_t> memories;
    std::array<Value, 2> position;
    Value isOwner;  ///< False for a thread that the tile before has too.
  };

  void forEachThread(auto visit) {
    const Variable counter = e_.function().addVariable(Type::I32);
    e_.set(counter, e_.i32(0));
    e_.appendTo(e_.addNested(Op::Loop));
    const Value number = e_.get(counter), next = e_.op(Op::IAdd, number, e_.i32(1));
    visit(number);
    e_.set(counter, next);
    e_.appendTo(e_.addNested(Op::If, e_.op(Op::IEq, next, e_.i32(copies_.size()))));
    e_.op(Op::Break);
  }

  /// Makes the copy that thread of the tile.
  void place(Copy& copy, Value number) {
    copy.isOwner = e_.boolean(true);
    for (const Axis axis : {Axis::Columns, Axis::Rows}) placeAlong(axis, copy, number);
  }

  void placeAlong(Axis axis, Copy& copy, Value number) {
    const bool isRow = axis == Axis::Rows;
    const bool isTiled = tiling_ != Tiling::Single && axis == axisOf(tiling_);
    const std::uint32_t step = stepOf(tiling_), threads = copies_.size();
    const Value distance = e_.op(Op::IMul, number, e_.i32(isTiled ? step : 0));
    Value first = !old_.isCompute() ? e_.access(Op::Pixel, 0, isRow) : e_.op(isRow ? Op::Group : Op::ThreadInGroup);
    if (isTiled) {
      const Value within = e_.op(Op::And, first, e_.i32(step - 1));
      const Value start = e_.op(Op::IMul, e_.op(Op::ISub, first, within), e_.i32(threads));
      // The last tile moves back until it fits, so that no thread is outside the launch.
      const Value extent =
          kernel_.read(e_, old_.isCompute() ? lift::Parameter{Kind::Groups} : lift::Parameter{Kind::LoopSize, isRow});
      const Value latest = e_.op(Op::ISub, extent, e_.i32(step * threads));
      first = e_.op(Op::IAdd, tiling_ == Tiling::Packed ? start : e_.op(Op::UMin, start, latest), within);
      if (tiling_ != Tiling::Packed) copy.isOwner = e_.op(Op::UGe, e_.op(Op::IAdd, first, distance), start);
    }
    if (!old_.isCompute()) first = e_.op(Op::IAdd, first, kernel_.read(e_, {Kind::LoopStart, isRow}));
    // This changes nothing, but tells `rangeOf` that the rows of a tile are not negative.
    if (isTiled && isRow && !old_.isCompute())
      first = e_.op(Op::And, first, e_.i32(std::bit_ceil(old_.largestSide) - 1));
    copy.position[isRow] = e_.op(Op::IAdd, first, distance);
  }

  /// The third axis of the grid counts the planes of the two outer loops.
  Value planeAlong(unsigned loop) {
    Value plane = e_.access(Op::Pixel, 0, 2);
    if (old_.loops == maxRank)
      plane = e_.op(loop == 2 ? Op::URem : Op::UDiv, plane, kernel_.read(e_, {Kind::LoopSize, 2}));
    return e_.op(Op::IAdd, plane, kernel_.read(e_, {Kind::LoopStart, loop}));
  }

  Inst translated(Value value, const Copy& copy) {
    const Function& f = old_.function;
    Inst inst = f[value];
    for (Value& arg : inst.operands())
      arg = f.isConstant(arg) ? e_.function().constant(f[arg].type, f[arg].imm) : copy.values[arg];
    if (inst.op == Op::Get || inst.op == Op::Set) inst.imm += copy.number * f.variables.size();
    if (!lift::namesMemory(inst.op)) return inst;
    if (inst.op == Op::Store && old_.memories[inst.imm].isBound())
      inst.args[1] = e_.op(Op::And, inst.args[1], copy.isOwner);
    if (isPacked_[inst.imm]) {
      const Value first = e_.op(Op::IAdd, copy.values[rowOfOwnColumn(old_, f[value])], copies_.front().position[0]);
      inst.args[0] = e_.op(Op::UDiv, first, e_.i32(threadsPerTile));
      inst.lane = copy.number;
    }
    inst.imm = copy.memories[inst.imm];
    return inst;
  }

  void copyBlock(BlockId block, std::span<Copy> copies) { copyAll(old_.function.blocks[block], copies); }

  void copyAll(std::span<const Value> values, std::span<Copy> copies) {
    for (const Value value : values) {
      const Inst& inst = old_.function[value];
      if (inst.op == Op::If && !shapes_[inst.args[0]].isUniform()) {
        for (Copy& copy : copies) copyControl(value, {&copy, 1});
      } else if (inst.blockCount() != 0 || has(inst.op, Terminator) || inst.op == Op::Barrier) {
        copyControl(value, copies);
      } else {
        const lift::Siblings alone{value};
        for (Copy& copy : copies) {
          for (const Value member : lift::isAccess(inst.op) ? siblings_[value] : alone)
            copyPlain(member, copy, copies.front());
        }
      }
    }
  }

  void copyPlain(Value value, Copy& copy, const Copy& first) {
    const Inst& inst = old_.function[value];
    if (const std::optional<Axis> axis = lift::axisOf(inst)) {
      copy.values[value] = copy.position[axis == Axis::Rows];
    } else if (inst.op == Op::Pixel) {
      copy.values[value] = planeAlong(inst.lane);
    } else if (&copy != &first && inst.type != Type::Void && shapes_[value].isUniform()) {
      copy.values[value] = first.values[value];
    } else {
      copy.values[value] = e_.add(translated(value, copy));
    }
  }

  void copyControl(Value value, std::span<Copy> copies) {
    Inst inst = translated(value, copies.front());
    if (inst.blockCount() != 0) inst.imm = e_.function().addBlocks(inst.blockCount());
    e_.add(inst);
    for (unsigned i = 0; i < inst.blockCount(); ++i) {
      const BlockId outer = e_.appendTo(inst.imm + i);
      copyBlock(old_.function[value].imm + i, copies);
      e_.appendTo(outer);
    }
  }

  lift::Kernel& kernel_;
  const Tiling tiling_;
  const lift::Kernel old_;
  const lift::Shapes& shapes_;
  const std::vector<lift::Siblings> siblings_;
  std::vector<bool> isPacked_;
  Editor e_;
  std::vector<Copy> copies_;
};

bool pack(lift::Kernel& kernel) {
  const lift::Shapes shapes = lift::findShapes(kernel, Axis::Columns, 1);
  if (kernel.function.size() > maxInstructions || !mayTile(kernel, shapes)) return false;
  // The runs of neighbouring work-items would lie four times as far apart, and share no cache line.
  if (hasLoadsToWiden(kernel)) return false;
  const std::vector<bool> isPacked = findPackedMemories(kernel, shapes);
  if (!isPacked.empty()) Tiler(kernel, shapes, Tiling::Packed, isPacked).run();
  return !isPacked.empty();
}

Tiling tileApart(lift::Kernel& kernel, Placement placement, Value interior) {
  const Function& f = kernel.function;
  const lift::Shapes shapes = lift::findShapes(kernel, axisOf(placement.tiling), 1);
  const bool gains =
      mayTile(kernel, shapes) &&
      (interior != noValue ? f.size(f[interior].imm) <= maxInteriorInstructions : f.size() <= maxInstructions);
  if (gains && interior != noValue) {
    Tiler(kernel, shapes, Tiling::Stencil).runAround(interior);
    return Tiling::Stencil;
  }
  const Tiling tiling = gains ? std::min(placement.tiling, Tiling::AlongColumn) : Tiling::Single;
  Tiler(kernel, shapes, tiling).run();
  return tiling;
}

bool writesAnInput(const device::Launch& launch) {
  const auto isShared = [&](const device::View& written) {
    return written.buffer != nullptr && std::ranges::count(launch.inputs, written.buffer, &device::View::buffer) != 0;
  };
  return isShared(launch.global) || std::ranges::any_of(launch.outputs, isShared) ||
         std::ranges::any_of(launch.uavs, isShared);
}

}  // namespace

Placement placementOf(const lift::Shader& shader, bool hasLoops, const lift::OrderedLaunch& launch,
                      std::uint32_t parallelThreads) {
  const Grid area = areaOf(launch, shader.groupSize);
  const std::uint64_t threads =
      shader.isCompute() ? std::uint64_t{area.width} * area.height : countOf(launch.loops.size);
  Placement placement{.hasOffsets = shader.usesGlobal && launch.global.byteOffset != 0};
  placement.isInPlace = writesAnInput(launch);
  placement.isSparse = hasLoops && threads < parallelThreads;
  placement.isLarge = threads >= std::uint64_t{parallelThreads} * (hasLoops ? threadsPerTile : 1);
  placement.isHuge = threads >= std::uint64_t{parallelThreads} * fillsOfHugeLaunch;
  placement.isLong = placement.isLarge || (hasLoops && shader.isCompute() && threads >= parallelThreads / 4);
  std::uint32_t counts = launch.loops.offset[0] | area.width;
  const auto note = [&](const device::View& view) {
    placement.hasOffsets |= view.byteOffset != 0;
    for (unsigned axis = 0; axis < maxRank; ++axis)
      counts |= axis != launch.axes[0] && view.size[axis] != 1 ? view.strides[axis] : 0;
  };
  for (const lift::InputUse& input : shader.inputs) note(launch.inputs[input.number]);
  for (const std::uint32_t output : shader.outputs) note(launch.outputs[output]);
  for (const lift::BufferUse& buffer : shader.buffers) note(lift::viewOf(buffer, launch));
  if (!placement.isLarge) return placement;

  placement.mayPack = !shader.isCompute() && !placement.hasOffsets && counts % threadsPerTile == 0;
  if (tilesOver(area.width, Tiling::AlongRow) >= minTiles) placement.tiling = Tiling::AlongRow;
  if (tilesOver(area.height, Tiling::AlongColumn) >= minTiles) placement.tiling = Tiling::AlongColumn;
  if (!shader.isCompute() && area.width >= minStencilWidth && tilesOver(area.height, Tiling::Stencil) >= minTiles)
    placement.tiling = Tiling::Stencil;
  return placement;
}

Grid gridOf(Grid area, Tiling tiling) {
  if (tiling == Tiling::Single) return area;
  std::uint32_t& extent = axisOf(tiling) == Axis::Rows ? area.height : area.width;
  extent = tilesOver(extent, tiling) * stepOf(tiling);
  return area;
}

Tiling applyTiling(lift::Kernel& kernel, Placement placement, Value interior) {
  const bool isPacked = placement.mayPack && interior == noValue && pack(kernel);
  const Tiling tiling = isPacked ? Tiling::Packed : tileApart(kernel, placement, interior);
  lift::tidy(kernel, "tile");
  return tiling;
}

void splitGroups(lift::Kernel& kernel) {
  const bool sharesMemory =
      std::ranges::find(kernel.memories, Space::Shared, &lift::Memory::space) != kernel.memories.end();
  const std::uint32_t partSize = std::gcd(kernel.groupSize, smallGroupSize);
  const std::uint32_t parts = kernel.groupSize / partSize;
  if (sharesMemory || kernel.has(Op::Barrier)) return;
  if (parts < 2 || partSize < minGroupSize) return;
  Editor e(kernel.function);
  e.rewrite([&](const Inst& inst) -> std::optional<Value> {
    if (inst.op == Op::Group) return e.op(Op::UDiv, e.op(Op::Group), e.i32(parts));
    if (inst.op != Op::ThreadInGroup) return std::nullopt;
    const Value part = e.op(Op::URem, e.op(Op::Group), e.i32(parts));
    const Value first = e.op(Op::IMul, part, e.i32(partSize));
    return e.op(Op::IAdd, first, e.op(Op::ThreadInGroup));
  });
  kernel.groupSize = partSize;
  lift::tidy(kernel, "split-groups");
}

}  // namespace brcc::gpu
