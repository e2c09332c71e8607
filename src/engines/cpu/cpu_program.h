// A shader on the CPU: compiled at its first launch with each set of formats.
#pragma once

#include "device/device.h"
#include "engines/cache/disk_cache.h"
#include "engines/cpu/target.h"
#include "engines/cpu/workers.h"

namespace brcc::cpu {

/// What the programs of a device share.
struct Machine {
  Target target;
  Workers workers;
  cache::DiskCache cache;
  std::size_t cacheBytes;  ///< Of the processor's largest cache.
};

/// Throws `device::Error` if the IL is not valid. A launch is finished when it returns.
std::unique_ptr<device::Program> loadProgram(Machine& machine, std::string_view il);

}  // namespace brcc::cpu
