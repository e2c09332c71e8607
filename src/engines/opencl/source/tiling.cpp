#include "engines/opencl/source/tiling.h"

#include <algorithm>

#include "lift/editor.h"
#include "lift/shapes.h"
#include "lift/siblings.h"

namespace brcc::opencl {
namespace {

using namespace ir;
using Kind = lift::Parameter::Kind;

/// A larger kernel has enough work of its own in flight, and four of it would crowd the registers.
constexpr std::size_t maxInstructions = 250;
/// The last tile overlaps the one before it; with this many, that wastes little.
constexpr std::uint32_t minTiles = 16;

bool gainsFromTiling(const lift::Kernel& kernel, const lift::Shapes& shapes) {
  std::size_t instructions = 0;
  kernel.function.walk(Function::entry, [&](Value) { ++instructions; });
  return instructions <= maxInstructions && std::ranges::all_of(kernel.memories, &lift::Memory::isBound) &&
         std::ranges::none_of(shapes.loops, &lift::LoopShape::breaksApart);
}

/// Copies the kernel once for each pixel of a tile. The copies share the loops and branches that they take alike.
class Tiler {
public:
  Tiler(lift::Kernel& kernel, const lift::Shapes& shapes, Tiling tiling)
      : old_(std::exchange(kernel.function, {})),
        shapes_(shapes),
        siblings_(lift::groupAccesses(old_)),
        e_(kernel),
        copies_(tiling == Tiling::Single ? 1 : pixelsPerTile) {
    const std::array origin{e_.parameter({Kind::LaunchX}), e_.parameter({Kind::LaunchY})};
    for (std::uint32_t i = 0; i < copies_.size(); ++i) {
      Copy& copy = copies_[i];
      copy.values.resize(old_.insts.size());
      copy.firstVariable = e_.function.variables.size();
      for (const Type type : old_.variables) e_.function.addVariable(type);
      copy.position = {e_.access(Op::Pixel, 0, 0), e_.access(Op::Pixel, 0, 1)};
      copy.isOwner = e_.boolean(true);
      if (tiling == Tiling::AlongRow) place(copy, 0, rowStep, i);
      if (tiling == Tiling::AlongColumn) place(copy, 1, 1, i);
      for (unsigned axis = 0; axis < 2; ++axis)
        copy.position[axis] = e_.op(Op::IAdd, copy.position[axis], origin[axis]);
      if (tiling != Tiling::Single)
        advance(copy, tiling == Tiling::AlongRow ? 0 : 1, i * (tiling == Tiling::AlongRow ? rowStep : 1));
    }
  }

  void run() { copyBlock(Function::entry, copies_); }

private:
  struct Copy {
    std::vector<Value> values;
    Variable firstVariable;
    std::array<Value, 2> position;
    Value isOwner;  ///< False for a pixel that the tile before has too.
  };

  /// The last tile moves back until it fits, so that no pixel is outside the launch.
  void place(Copy& copy, unsigned axis, std::uint32_t step, std::uint32_t number) {
    const Value item = copy.position[axis];
    const Value start = e_.op(Op::IMul, e_.op(Op::And, item, e_.i32(~(step - 1))), e_.i32(pixelsPerTile));
    const Value extent = e_.parameter({axis == 0 ? Kind::LaunchWidth : Kind::LaunchHeight});
    const Value moved = e_.op(Op::UMin, start, e_.op(Op::ISub, extent, e_.i32(step * pixelsPerTile)));
    copy.position[axis] = e_.op(Op::IAdd, moved, e_.op(Op::And, item, e_.i32(step - 1)));
    copy.isOwner = e_.op(Op::UGe, e_.op(Op::IAdd, copy.position[axis], e_.i32(number * step)), start);
  }

  void advance(Copy& copy, unsigned axis, std::uint32_t distance) {
    copy.position[axis] = e_.op(Op::IAdd, copy.position[axis], e_.i32(distance));
  }

  Inst translated(Value value, const Copy& copy) {
    Inst inst = old_[value];
    for (Value& arg : inst.operands())
      arg = old_.isConstant(arg) ? e_.function.constant(old_[arg].type, old_[arg].imm) : copy.values[arg];
    if (inst.op == Op::Get || inst.op == Op::Set) inst.imm += copy.firstVariable;
    if (inst.op == Op::Store) inst.args[1] = e_.op(Op::And, inst.args[1], copy.isOwner);
    return inst;
  }

  void copyBlock(BlockId block, std::span<Copy> copies) {
    for (const Value value : old_.blocks[block]) {
      const Inst& inst = old_[value];
      if (inst.op == Op::If && !shapes_[inst.args[0]].isUniform()) {
        for (Copy& copy : copies) copyNested(value, {&copy, 1});
      } else if (inst.blockCount() != 0 || has(inst.op, Terminator)) {
        copyNested(value, copies);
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
    const Inst& inst = old_[value];
    if (inst.op == Op::Pixel) {
      copy.values[value] = copy.position[inst.lane];
    } else if (&copy != &first && inst.type != Type::Void && shapes_[value].isUniform()) {
      copy.values[value] = first.values[value];
    } else {
      copy.values[value] = e_.append(translated(value, copy));
    }
  }

  void copyNested(Value value, std::span<Copy> copies) {
    Inst inst = translated(value, copies.front());
    inst.imm = e_.function.addBlocks(inst.blockCount());
    e_.append(inst);
    for (unsigned i = 0; i < inst.blockCount(); ++i) {
      const BlockId outer = e_.appendTo(inst.imm + i);
      copyBlock(old_[value].imm + i, copies);
      e_.appendTo(outer);
    }
  }

  const Function old_;
  const lift::Shapes& shapes_;
  const std::vector<lift::Siblings> siblings_;
  lift::Editor e_;
  std::vector<Copy> copies_;
};

std::uint32_t tilesOver(std::uint32_t extent, std::uint32_t step) {
  return (extent + step * pixelsPerTile - 1) / (step * pixelsPerTile);
}

}  // namespace

Tiling chooseTiling(const device::Rectangle& pixels, std::uint32_t parallelThreads) {
  if (std::uint64_t{pixels.width} * pixels.height < std::uint64_t{parallelThreads} * pixelsPerTile)
    return Tiling::Single;
  if (getenv("TILING")) {
    auto t = Tiling(atoi(getenv("TILING")));
    if (t == Tiling::Single || (t == Tiling::AlongRow && pixels.width >= 1024)) return t;
  }
  if (tilesOver(pixels.height, 1) >= minTiles) return Tiling::AlongColumn;
  return tilesOver(pixels.width, rowStep) >= minTiles ? Tiling::AlongRow : Tiling::Single;
}

Grid gridOf(const device::Rectangle& pixels, Tiling tiling) {
  return {tiling == Tiling::AlongRow ? tilesOver(pixels.width, rowStep) * rowStep : pixels.width,
          tiling == Tiling::AlongColumn ? tilesOver(pixels.height, 1) : pixels.height};
}

Tiling applyTiling(lift::Kernel& kernel, Tiling wanted) {
  const lift::Shapes shapes = lift::findShapes(kernel, wanted == Tiling::AlongColumn ? 1 : 0, 1);
  const Tiling tiling = gainsFromTiling(kernel, shapes) ? wanted : Tiling::Single;
  Tiler(kernel, shapes, tiling).run();
  lift::tidy(kernel);
  return tiling;
}

}  // namespace brcc::opencl
