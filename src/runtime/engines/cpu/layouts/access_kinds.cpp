#include "runtime/engines/cpu/layouts/access_kinds.h"

#include "runtime/lift/analyses/siblings.h"

namespace brcc::cpu {
namespace {

/// A gang whose elements are further apart than this many channels gathers them one by one.
constexpr std::int32_t maxChannelStride = 8;
/// Filling a tile costs about as much as this many gathers.
constexpr unsigned leastUses = 4;
/// More tiles crowd the first cache, and their indices the registers.
constexpr unsigned maxTiles = 8;
/// Deeper than the clamps and sums between a loaded value and the index made of it; the search is exponential in this.
constexpr unsigned maxIndexDepth = 8;

/// Whether each thread's index is in a row of its own, of a length that is known only at run time.
bool crossesRows(const ir::Function& function, const lift::Shapes& shapes, ir::Value index) {
  const auto keepsSteps = [](ir::Op op) {
    return op == ir::Op::IAdd || op == ir::Op::SMin || op == ir::Op::SMax || op == ir::Op::UMin;
  };
  while (keepsSteps(function[index].op))
    index = function[index].args[shapes[function[index].args[0]].isVarying ? 0 : 1];
  const auto steps = [&](ir::Value factor) { return shapes[factor].stride != 0; };
  return shapes[index].isVarying && function[index].op == ir::Op::IMul &&
         std::ranges::any_of(function[index].operands(), steps);
}

/// How a value follows from the column. Each is also all of those after it.
enum class Form : std::uint8_t {
  Bits,  ///< Each bit is made from at most one of the column's.
  Sum,   ///< A sum of multiples of such values, and of uniform ones.
  Other,
};

/// A clamp counts as its first operand, and a division as a shift, since both are tested for.
Form formOf(const ir::Function& function, const lift::Shapes& shapes, ir::Value value, int& stepsLeft) {
  using ir::Op;
  const ir::Inst& inst = function[value];
  if (shapes[value].isUniform() || lift::axisOf(inst) == lift::Axis::Columns) return Form::Bits;
  if (--stepsLeft < 0 || inst.type != ir::Type::I32 || inst.operands().size() != 2) return Form::Other;
  const auto of = [&](unsigned i) { return formOf(function, shapes, inst.args[i], stepsLeft); };
  if (inst.op == Op::IAdd || inst.op == Op::ISub)
    return of(0) == Form::Other ? Form::Other : std::max(of(1), Form::Sum);
  const unsigned moving = ir::has(inst.op, ir::Commutative) && shapes[inst.args[0]].isUniform() ? 1 : 0;
  if (!shapes[inst.args[1 - moving]].isUniform()) return Form::Other;
  switch (inst.op) {
    case Op::IMul: return std::max(of(moving), Form::Sum);
    case Op::Shl:
    case Op::SMin:
    case Op::SMax:
    case Op::UMin: return of(moving);
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::SShr:
    case Op::UShr:
    case Op::UDiv:
    case Op::URem: return of(moving) == Form::Bits ? Form::Bits : Form::Other;
    default: return Form::Other;
  }
}

}  // namespace

device::Format packedFormat(device::Format format) {
  if (format.bytes() % 4 != 0) return format;
  return {device::Channel::Word, static_cast<std::uint8_t>(format.bytes() / 4)};
}

bool isDense(const lift::Shape& index, device::Format format) {
  return !index.isVarying && index.stride >= 0 && index.stride * packedFormat(format).lanes <= maxChannelStride;
}

bool isMadeWith(const ir::Function& function, const lift::Shapes& shapes, ir::Value value, bool (*matches)(ir::Op),
                unsigned depth) {
  if (shapes[value].isUniform() || depth == maxIndexDepth) return false;
  const auto has = [&](ir::Value arg) { return isMadeWith(function, shapes, arg, matches, depth + 1); };
  return matches(function[value].op) || std::ranges::any_of(function[value].operands(), has);
}

bool mayBeClose(const ir::Function& function, const lift::Shapes& shapes, ir::Value index) {
  const bool followsData = shapes[index].isVarying && isMadeWith(function, shapes, index, lift::isAccess);
  return std::abs(shapes[index].stride) <= 1 && !followsData;
}

bool hasPattern(const ir::Function& function, const lift::Shapes& shapes, ir::Value index) {
  const auto takesBits = [](ir::Op op) {
    using enum ir::Op;
    return op == And || op == Or || op == Xor || op == SShr || op == UShr || op == UDiv || op == URem;
  };
  int stepsLeft = 24;
  return formOf(function, shapes, index, stepsLeft) != Form::Other && isMadeWith(function, shapes, index, takesBits);
}

bool liesApart(const ir::Function& function, const lift::Shapes& shapes, ir::Value index) {
  return !mayBeClose(function, shapes, index) || crossesRows(function, shapes, index);
}

lift::Runs runsToJoin(const lift::Kernel& kernel, const lift::Shapes& shapes) {
  return lift::findRuns(kernel, [&](const ir::Inst& first, std::uint32_t length) {
    const device::Format format = kernel.memories[first.imm].format;
    const ir::Value index = first.args[0];
    return length * format.bytes() >= 8 && !isDense(shapes[index], format) && liesApart(kernel.function, shapes, index);
  });
}

std::vector<lift::Walk> walksToFollow(const lift::Kernel& kernel, const lift::Shapes& shapes, const Target& target) {
  const ir::Function& f = kernel.function;
  std::vector<lift::Walk> followed(f.insts.size());
  // Gangs that take turns would share their tiles.
  if (kernel.has(ir::Op::Barrier)) return followed;
  const std::vector<lift::Walk> walks = lift::findWalks(kernel);
  const std::vector<lift::Siblings> siblings = lift::groupAccesses(f);
  unsigned tiles = 0;
  f.walk(ir::Function::entry, [&](ir::Value value) {
    if (walks[value].step <= 0 || siblings[value].empty() || tiles == maxTiles) return;
    const device::Format format = kernel.memories[f[value].imm].format;
    const lift::Shape& index = shapes[f[value].args[0]];
    if (isDense(index, format) || index.stride < 0) return;
    if (leastUses * walks[value].step * format.bytes() > 4 * target.lanes) return;
    for (const ir::Value sibling : siblings[value]) followed[sibling] = walks[value];
    ++tiles;
  });
  return followed;
}

bool gainsByBypassingCache(const lift::Kernel& kernel, const lift::Shapes& shapes) {
  bool gathers = false;
  kernel.function.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = kernel.function[value];
    if (!lift::isAccess(inst.op) || inst.op == ir::Op::Store) return;
    const lift::Shape& index = shapes[inst.args[0]];
    gathers |= index.isVarying || std::abs(index.stride) > maxChannelStride;
  });
  // Nothing that a kernel can do orders stores that bypass the cache.
  return !gathers && !kernel.has(ir::Op::Atomic);
}

}  // namespace brcc::cpu
