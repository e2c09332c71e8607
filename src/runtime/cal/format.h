// CAL's element formats in the terms of a device.
#pragma once

#include <cstddef>
#include <span>

#include "CAL/cal.h"
#include "runtime/device/device.h"

namespace brcc::cal {

struct ElementFormat {
  /// Throws if the format is not supported.
  explicit ElementFormat(CALformat format);

  device::Format stored;
  /// Whether a shader sees each channel as a float from 0, or -1 if it is signed, to 1. Engines cannot do that.
  bool isNormalized = false;

  bool operator==(const ElementFormat&) const = default;
};

/// Between the elements of a normalized format and four floats for each.
void toFloats(const std::byte* elements, device::Format format, std::span<device::ConstantSlot> floats);
void fromFloats(std::span<const device::ConstantSlot> floats, device::Format format, std::byte* elements);

}  // namespace brcc::cal
