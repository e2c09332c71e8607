// The GPU layer's driver for OpenCL 1.2.
#pragma once

#include "runtime/engines/cache/disk_cache.h"
#include "runtime/engines/opencl/capabilities.h"

namespace brcc::opencl {

std::unique_ptr<device::Device> openDevice(const Capabilities& capabilities, cache::DiskCache cache);

}  // namespace brcc::opencl
