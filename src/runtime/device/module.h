// The entry point of an engine that is loaded on first use, from lib/brook.
#pragma once

#include <memory>
#include <vector>

#include "runtime/device/device.h"

namespace brcc::device {

using DeviceList = std::vector<std::unique_ptr<Device>>;

}  // namespace brcc::device

/// Appends the engine's devices, GPUs first, or throws `Error` to say why there are none. With `gpusOnly`, it lists
/// GPUs alone, as cheaply as it can, and need not throw if it has none.
///
/// libbrook, the CAL library and brook-il each call it at most once for each value of `gpusOnly`. The module is never
/// unloaded and its devices are never destroyed, so that streams with static storage can outlive `main`.
extern "C" BROOK_EXPORTED_FUNCTION void brookOpenDevices(bool gpusOnly, brcc::device::DeviceList& devices);
