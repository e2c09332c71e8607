// The processor as a device.
#pragma once

#include "device/device.h"
#include "engines/cache/disk_cache.h"
#include "engines/cpu/target.h"

namespace brcc::cpu {

/// With 0 `threads` it uses every core.
std::unique_ptr<device::Device> openDevice(const Target& target, unsigned threads, cache::DiskCache cache);

}  // namespace brcc::cpu
