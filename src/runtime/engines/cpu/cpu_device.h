// The processor as a device.
#pragma once

#include "runtime/device/device.h"
#include "runtime/engines/cache/disk_cache.h"
#include "runtime/engines/cpu/target.h"

namespace brcc::cpu {

/// With 0 `threads` it uses every core.
std::unique_ptr<device::Device> openDevice(const Target& target, unsigned threads, cache::DiskCache cache);

}  // namespace brcc::cpu
