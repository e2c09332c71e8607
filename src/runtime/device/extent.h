// Sizes, positions and strides along up to four axes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace brcc {

inline constexpr unsigned maxRank = 4;
/// Kernels number elements with an `int`.
inline constexpr std::uint64_t maxElements = INT32_MAX;

/// x first. Beyond a stream's rank, a size has 1 and a position 0.
using Extent = std::array<std::uint32_t, maxRank>;
inline constexpr Extent unitShape = {1, 1, 1, 1};

/// What a step along each axis adds to an index.
using Strides = std::array<std::int32_t, maxRank>;

constexpr std::size_t countOf(const Extent& shape) { return std::size_t{shape[0]} * shape[1] * shape[2] * shape[3]; }

/// Whether `countOf` neither overflows nor exceeds `maxElements`.
constexpr bool isCountable(const Extent& shape) {
  const std::uint64_t plane = std::uint64_t{shape[0]} * shape[1], planes = std::uint64_t{shape[2]} * shape[3];
  if (plane == 0 || planes == 0) return true;
  return plane <= maxElements && planes <= maxElements && plane * planes <= maxElements;
}

/// Those of an array with x fastest and no gaps.
constexpr Strides stridesOf(const Extent& shape) {
  const auto signedly = [](std::uint32_t stride) { return static_cast<std::int32_t>(stride); };
  return {1, signedly(shape[0]), signedly(shape[0] * shape[1]), signedly(shape[0] * shape[1] * shape[2])};
}

constexpr std::int64_t offsetOf(const Extent& position, const Strides& strides) {
  std::int64_t offset = 0;
  for (unsigned axis = 0; axis < maxRank; ++axis) offset += std::int64_t{position[axis]} * strides[axis];
  return offset;
}

/// The number of the element at `position`, counting with x fastest.
constexpr std::size_t linearIndex(const Extent& position, const Extent& shape) {
  return offsetOf(position, stridesOf(shape));
}

/// The inverse of `linearIndex`.
constexpr Extent positionOf(std::size_t index, const Extent& shape) {
  Extent position{};
  for (unsigned i = 0; i < maxRank; index /= shape[i++]) position[i] = index % shape[i];
  return position;
}

/// Whether the elements follow each other with x fastest and no gaps.
constexpr bool isUnbroken(const Extent& shape, const Strides& strides) {
  const Strides dense = stridesOf(shape);
  for (unsigned axis = 0; axis < maxRank; ++axis)
    if (shape[axis] > 1 && strides[axis] != dense[axis]) return false;
  return true;
}

/// How far the elements of an array that is not empty lie before its first, and after it.
struct Span {
  constexpr Span(const Extent& shape, const Strides& strides) {
    for (unsigned axis = 0; axis < maxRank; ++axis) {
      const std::int64_t reach = (std::int64_t{shape[axis]} - 1) * strides[axis];
      reach < 0 ? before -= reach : after += reach;
    }
  }
  constexpr std::int64_t length() const { return before + after + 1; }

  std::int64_t before = 0, after = 0;
};

/// Visits each position in `size` whose first `skipped` coordinates are 0, with x fastest.
void forEachPosition(const Extent& size, unsigned skipped, auto visit) {
  for (Extent position{};;) {
    visit(position);
    unsigned dimension = skipped;
    for (; dimension < maxRank && ++position[dimension] == size[dimension]; ++dimension) position[dimension] = 0;
    if (dimension == maxRank) return;
  }
}

constexpr Extent sum(const Extent& a, const Extent& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]}; }
constexpr Extent difference(const Extent& a, const Extent& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]};
}

/// How many boxes it takes to cover `size`, in each dimension.
constexpr Extent boxesOver(Extent size, const Extent& box) {
  for (unsigned i = 0; i < maxRank; ++i) size[i] = (size[i] - 1) / box[i] + 1;
  return size;
}

/// A box of threads.
struct Box {
  static constexpr Box rectangle(std::uint32_t x, std::uint32_t y, std::uint32_t width, std::uint32_t height) {
    return {{x, y}, {width, height, 1, 1}};
  }

  constexpr std::uint64_t end(unsigned axis) const { return std::uint64_t{offset[axis]} + size[axis]; }
  constexpr bool isInside(const Extent& shape) const {
    return end(0) <= shape[0] && end(1) <= shape[1] && end(2) <= shape[2] && end(3) <= shape[3];
  }
  bool operator==(const Box&) const = default;

  Extent offset{};
  Extent size = unitShape;
};

}  // namespace brcc
