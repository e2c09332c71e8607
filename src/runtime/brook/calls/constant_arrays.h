// A shader has each element of a constant array in a slot of 16 bytes.
#pragma once

#include <span>

#include "brook/Constant.h"
#include "runtime/device/device.h"

namespace brcc::runtime {

/// The slots last until this thread next asks for that `buffer`, which is the number of a `cb`.
std::span<const device::ConstantSlot> slotsOf(const ConstImpl& array, std::size_t buffer);

}  // namespace brcc::runtime
