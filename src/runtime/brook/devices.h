// The devices as the host API hands them out.
#pragma once

#include "brook/Device.h"
#include "runtime/device/device.h"

/// Lives until the process ends.
class BaseDevice {
public:
  BaseDevice(brcc::device::Device& device, const char* type) : device(device), type(type), handle(this) {}

  brcc::device::Device& device;
  const char* type;
  brook::Device handle;
};

namespace brcc::runtime {

/// Where the calling thread creates streams. Throws if the environment selects a device that is not there.
BaseDevice& currentDevice();

/// Makes `device::selectedEngine(wish)` supply the calling thread's device. Throws if it has none.
BaseDevice& useEngine(std::string_view wish);

/// On every device that has been used.
void startDeferredWork();

/// The cpu engine's device, or null if it has not been used. A signal handler may call this.
device::Device* openedProcessor();

}  // namespace brcc::runtime
