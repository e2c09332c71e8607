#include "runtime/fusion/running/rows.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace brcc::fusion {
namespace {

/// The longest come first, and those of axes that have one position count as 1.
Strides sortedStridesOf(const device::View& view) {
  Strides strides{};
  for (unsigned axis = 0; axis < maxRank; ++axis)
    strides[axis] = view.size[axis] > 1 ? std::max(view.strides[axis], 1) : 1;
  std::ranges::sort(strides, std::greater());
  return strides;
}

}  // namespace

std::uint32_t rowsOf(const device::View& view) {
  // With more, a band would be too many short runs of memory.
  constexpr std::size_t mostPlanes = 32;
  const Strides strides = sortedStridesOf(view);
  const std::size_t outermost = view.buffer->size() / view.format.bytes() / strides[0], next = strides[0] / strides[1];
  return outermost <= mostPlanes && strides[1] > 1 && next > 2 * outermost ? next : outermost;
}

std::size_t rowBytesOf(const device::View& view, std::uint32_t rows) {
  for (const std::size_t stride : sortedStridesOf(view))
    if (stride > 1 && view.buffer->size() % (stride * view.format.bytes() * rows) == 0)
      return stride * view.format.bytes();
  return view.buffer->size() / rows;
}

std::optional<Placement> Placement::of(const device::View& view, std::uint32_t rows, std::size_t rowBytes) {
  const std::size_t elementBytes = view.format.bytes();
  if (rowBytes == 0 || rowBytes % elementBytes != 0) return std::nullopt;
  const auto rowLength = static_cast<std::int64_t>(rowBytes / elementBytes);
  const std::int64_t first = static_cast<std::int64_t>(view.byteOffset / elementBytes) + view.first;

  Placement placement{.firstRow = static_cast<std::uint32_t>(first / rowLength % rows)};
  Extent inRow = view.size;
  for (unsigned axis = 0; axis < maxRank; ++axis) {
    if (view.strides[axis] % (rowLength * rows) == 0) inRow[axis] = 1;
    if (inRow[axis] > 1 && view.strides[axis] == rowLength) placement.axis = axis;
  }
  const std::uint32_t ownRows = placement.axis ? std::exchange(inRow[*placement.axis], 1) : 1;
  const Span span(inRow, view.strides);
  const std::int64_t column = first % rowLength;
  const bool fits = ownRows <= rows - placement.firstRow && span.before <= column && column + span.after < rowLength;
  return fits ? std::optional(placement) : std::nullopt;
}

}  // namespace brcc::fusion
