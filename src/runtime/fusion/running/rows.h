// Where a view lies in its buffer, once that is cut into equal rows. batch.h explains the terms.
#pragma once

#include <optional>

#include "runtime/device/device.h"

namespace brcc::fusion {

struct Placement {
  /// Null unless each position along one axis of the view lies in a row of its own, or all lie in the same.
  static std::optional<Placement> of(const device::View& view, std::uint32_t rows);

  std::optional<unsigned> axis;  ///< A step along it is a step to the next row. Null if there is only one.
  std::uint32_t firstRow = 0;    ///< That of position 0.

  bool operator==(const Placement&) const = default;
};

/// Into so many the view's longest stride cuts its buffer.
std::uint32_t rowsOf(const device::View& view);

}  // namespace brcc::fusion
