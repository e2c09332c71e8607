// A device whose work is timed, for BRT_PROFILE.
#pragma once

#include "runtime/device/device.h"

namespace brcc::device {

/// Waits for each launch and transfer, and records it in the profile.
std::unique_ptr<Device> profiled(std::unique_ptr<Device> device);

}  // namespace brcc::device
