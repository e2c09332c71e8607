// The `check` engine: interprets IL as it is written, within a Radeon's limits, and reports what it finds.
#pragma once

#include <memory>

#include "runtime/device/device.h"

namespace brcc::check {

/// Each device has its own count of instructions and its own memory of what it has reported.
std::unique_ptr<device::Device> makeDevice();

}  // namespace brcc::check
