// Sizes and positions in up to four dimensions.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <string>

namespace brcc::runtime {

inline constexpr unsigned maxRank = 4;
/// Kernels number elements with an `int`.
inline constexpr std::uint64_t maxElements = INT32_MAX;

/// x first. Beyond a stream's rank, a size has 1 and a position 0.
using Extent = std::array<std::uint32_t, maxRank>;

inline constexpr Extent unitShape = {1, 1, 1, 1};

constexpr std::size_t countOf(const Extent& shape) { return std::size_t{shape[0]} * shape[1] * shape[2] * shape[3]; }

/// Whether `countOf` neither overflows nor exceeds `maxElements`.
constexpr bool isCountable(const Extent& shape) {
  const std::uint64_t plane = std::uint64_t{shape[0]} * shape[1], planes = std::uint64_t{shape[2]} * shape[3];
  if (plane == 0 || planes == 0) return true;
  return plane <= maxElements && planes <= maxElements && plane * planes <= maxElements;
}

/// The number of the element at `position`, counting with x fastest.
constexpr std::size_t linearIndex(const Extent& position, const Extent& shape) {
  return ((std::size_t{position[3]} * shape[2] + position[2]) * shape[1] + position[1]) * shape[0] + position[0];
}

/// How many of the first dimensions of a box of `size` inside `shape` make one unbroken run of elements.
constexpr unsigned unbrokenRank(const Extent& size, const Extent& shape) {
  unsigned rank = 1;
  while (rank < maxRank && size[rank - 1] == shape[rank - 1]) ++rank;
  while (rank < maxRank && size[rank] == 1) ++rank;
  return rank;
}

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

/// The inverse of `linearIndex`.
constexpr Extent positionOf(std::size_t index, const Extent& shape) {
  Extent position{};
  for (unsigned i = 0; i < maxRank; index /= shape[i++]) position[i] = index % shape[i];
  return position;
}

/// What a step in each dimension adds to `linearIndex`.
constexpr Extent stridesOf(const Extent& shape) {
  return {1, shape[0], shape[0] * shape[1], shape[0] * shape[1] * shape[2]};
}

/// A box of threads.
struct Domain {
  Extent offset{};
  Extent size = unitShape;
};

/// As the host API takes it: "{width, height}".
inline std::string toText(const Extent& extent, unsigned rank) {
  std::string text = "{";
  for (unsigned i = 0; i < rank; ++i) text += fmt::format("{}{}", i == 0 ? "" : ", ", extent[i]);
  return text + "}";
}

}  // namespace brcc::runtime
