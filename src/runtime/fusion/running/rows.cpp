#include "runtime/fusion/running/rows.h"

#include <algorithm>
#include <utility>

namespace brcc::fusion {

std::optional<Placement> Placement::of(const device::View& view, std::uint32_t rows) {
  const std::size_t rowBytes = view.buffer->size() / rows, elementBytes = view.format.bytes();
  if (rowBytes * rows != view.buffer->size() || rowBytes == 0 || rowBytes % elementBytes != 0) return std::nullopt;
  const auto rowLength = static_cast<std::int64_t>(rowBytes / elementBytes);
  const std::int64_t first = static_cast<std::int64_t>(view.byteOffset / elementBytes) + view.first;

  Placement placement{.firstRow = static_cast<std::uint32_t>(first / rowLength)};
  for (unsigned axis = 0; axis < maxRank; ++axis)
    if (view.size[axis] > 1 && view.strides[axis] == rowLength) placement.axis = axis;
  Extent inRow = view.size;
  if (placement.axis) inRow[*placement.axis] = 1;
  const Span span(inRow, view.strides);
  const std::int64_t column = first % rowLength;
  return span.before <= column && column + span.after < rowLength ? std::optional(placement) : std::nullopt;
}

std::uint32_t rowsOf(const device::View& view) {
  std::int32_t stride = 1;
  for (unsigned axis = 0; axis < maxRank; ++axis)
    if (view.size[axis] > 1) stride = std::max(stride, view.strides[axis]);
  return view.buffer->size() / view.format.bytes() / stride;
}

}  // namespace brcc::fusion
