#include "runtime/lift/ordered_launch.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "runtime/lift/specialisation.h"

namespace brcc::lift {
namespace {

/// Another order is another kernel to compile.
constexpr std::size_t threadsWorthReordering = 256;

/// Whether axis `outer` of every stream goes on where `length` steps along `inner` end. A missing stream is refused
/// later.
bool continues(const Shader& shader, const device::Launch& launch, unsigned inner, std::uint32_t length,
               unsigned outer) {
  const auto holdsFor = [&](std::span<const device::View> views, std::uint32_t number) {
    if (number >= views.size()) return false;
    const device::View& view = views[number];
    return view.strides[outer] == std::int64_t{view.strides[inner]} * length && view.missing == 0 &&
           launch.threads.isInside(view.size);
  };
  return std::ranges::all_of(shader.outputs, [&](std::uint32_t output) { return holdsFor(launch.outputs, output); }) &&
         std::ranges::all_of(shader.inputs, [&](const InputUse& input) {
           return !input.isAtOwnPosition() || holdsFor(launch.inputs, input.number);
         });
}

const device::View* leadingOutputOf(const Shader& shader, const device::Launch& launch) {
  const bool hasOutput = !shader.outputs.empty() && shader.outputs[0] < launch.outputs.size();
  return hasOutput ? &launch.outputs[shader.outputs[0]] : nullptr;
}

bool hasShortRows(const device::View& output, const Box& threads) {
  constexpr std::uint32_t longestRow = 12, fewestRows = 32;
  const std::uint32_t row = output.size[0];
  return row > 1 && row <= longestRow && output.size[1] >= fewestRows && threads.size[0] == row &&
         output.strides[0] == 1 && std::cmp_equal(output.strides[1], row) && output.missing == 0;
}

}  // namespace

OrderedLaunch::OrderedLaunch(const Shader& shader, const device::Launch& launch, bool reshapesRows) : Launch(launch) {
  isCutIntoRows = reshapesRows && shader.rowLength && tryToCutIntoRows(shader);
  if (!isCutIntoRows) orderAxes(shader, reshapesRows);
  if (!loops.isInside(wholeLoops.size)) wholeLoops = loops;
  for (const auto views : {inputs, outputs, uavs, {&global, 1}})
    for (const device::View& view : views) bytes += countOf(view.size) * view.format.bytes();
  // A launch over a part of its outputs is taken to read a like part of its inputs.
  if (groups == 0 && !isEmpty() && loops.size != wholeLoops.size)
    bytes /= countOf(wholeLoops.size) / countOf(loops.size);
}

bool OrderedLaunch::tryToCutIntoRows(const Shader& shader) {
  constexpr std::uint32_t shortestRow = 64;
  const std::uint32_t row = valueOf(*shader.rowLength, *this);
  const bool isFlat =
      groups == 0 && sum(threads.offset, threads.size) == Extent{threads.offset[0] + threads.size[0], 1, 1, 1};
  if (!isFlat || foldedInputs != 0 || row < shortestRow || threads.size[0] / row < 2) return false;
  const std::uint32_t first = threads.offset[0] / row, end = (threads.end(0) - 1) / row + 1;
  // The threads that are skipped may still load their own elements.
  const auto endsInLastRow = [&](const device::View& view) {
    return view.size[0] >= threads.end(0) && view.size[0] < std::uint64_t{end} * row;
  };
  if (std::ranges::any_of(inputs, endsInLastRow) || std::ranges::any_of(outputs, endsInLastRow)) return false;
  const device::View* leading = leadingOutputOf(shader, *this);
  loops = Box::rectangle(0, first, row, end - first);
  wholeLoops = Box::rectangle(0, 0, row, leading != nullptr ? leading->size[0] / row : 0);
  return true;
}

void OrderedLaunch::orderAxes(const Shader& shader, bool joinsShortRows) {
  const device::View* leading = leadingOutputOf(shader, *this);
  Extent offset = threads.offset, size = threads.size, whole = leading != nullptr ? leading->size : Extent();
  const auto sortAxes = [&] {
    if (countOf(size) < threadsWorthReordering || countOf(size) == size[0]) return;
    std::array<std::uint64_t, maxRank> keys{};
    for (unsigned axis = 0; axis < maxRank; ++axis) {
      const std::uint64_t stride = size[axis] == 1 ? ~0U : leading != nullptr ? std::abs(leading->strides[axis]) : 0;
      keys[axis] = stride * maxRank + axis;
    }
    if (!std::ranges::is_sorted(keys)) std::ranges::sort(keys);
    for (unsigned loop = 0; loop < maxRank; ++loop) axes[loop] = keys[loop] % maxRank;
  };
  sortAxes();
  for (unsigned loop = 1, inner = axes[0]; loop < maxRank && !shader.usesPosition; ++loop) {
    const unsigned outer = axes[loop];
    if (size[outer] == 1) continue;
    if (continues(shader, *this, inner, size[inner], outer)) {
      size[inner] *= std::exchange(size[outer], 1);
    } else {
      inner = outer;
    }
  }
  if (joinsShortRows && shader.usesPosition && leading != nullptr && hasShortRows(*leading, threads)) {
    shortRow = size[0];
    offset[0] = shortRow * std::exchange(offset[1], 0);
    size[0] *= std::exchange(size[1], 1);
    whole[0] *= std::exchange(whole[1], 1);
    axes = {0, 2, 3, 1};
  } else if (size != threads.size) {
    sortAxes();
  }
  for (unsigned loop = 0; loop < maxRank; ++loop) {
    const unsigned axis = axes[loop];
    loops.offset[loop] = offset[axis];
    loops.size[loop] = size[axis];
    wholeLoops.size[loop] = whole[axis];
    // A launch over one plane shares the kernel of the whole.
    if (size[axis] > 1 || (shader.usesPosition && wholeLoops.size[loop] > 1)) depth = std::max(depth, loop + 1);
  }
}

}  // namespace brcc::lift
