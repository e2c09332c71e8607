// A device for any driver: all of a GPU engine but the calls of the vendor's interface.
#pragma once

#include <functional>

#include "runtime/engines/cache/disk_cache.h"
#include "runtime/engines/gpu/driver.h"

namespace brcc::gpu {

using DriverOpener = std::function<std::unique_ptr<Driver>()>;

/// The driver is not opened until the device is first used.
std::unique_ptr<device::Device> openDevice(Capabilities capabilities, DriverOpener open, cache::DiskCache cache);

}  // namespace brcc::gpu
