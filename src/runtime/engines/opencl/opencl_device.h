// The devices of the OpenCL drivers that are installed.
#pragma once

#include <vector>

#include "runtime/engines/opencl/session.h"

namespace brcc::opencl {

/// GPUs first. Devices that cannot build OpenCL C 1.2, or differ from the host in byte order, are left out.
std::vector<Capabilities> findDevices(bool gpusOnly);

/// The driver is not asked for a context until the device is first used.
std::unique_ptr<device::Device> openDevice(Capabilities capabilities, cache::DiskCache cache);

}  // namespace brcc::opencl
