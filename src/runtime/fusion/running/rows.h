// How a batch cuts buffers into rows, and where a view lies among those. batch.h explains the terms.
//
// A buffer is one or more *planes*, as `f[9][y][x]` is nine, each of which has all the rows. Any cut gives right
// results, as long as every view of a buffer is placed by the same one.
#pragma once

#include <optional>

#include "runtime/device/device.h"

namespace brcc::fusion {

/// The length of the buffer's outermost axis, as the view's strides show it, or of the next if that is one of few
/// planes.
std::uint32_t rowsOf(const device::View& view);
/// Those of a row in one plane, if the view's buffer is to have so many rows.
std::size_t rowBytesOf(const device::View& view, std::uint32_t rows);

struct Placement {
  /// Null unless each position along one axis of the view lies in a row of its own, or all lie in the same.
  static std::optional<Placement> of(const device::View& view, std::uint32_t rows, std::size_t rowBytes);

  std::optional<unsigned> axis;  ///< A step along it is a step to the next row. Null if there is only one.
  std::uint32_t firstRow = 0;    ///< That of position 0.

  bool operator==(const Placement&) const = default;
};

}  // namespace brcc::fusion
