// A shader on the CPU: compiled at its first launch with each set of formats.
#pragma once

#include "runtime/device/device.h"
#include "runtime/engines/cache/disk_cache.h"
#include "runtime/engines/cpu/target.h"
#include "runtime/engines/cpu/workers.h"

namespace brcc::cpu {

/// What the programs of a device share.
struct Machine {
  Target target;
  Choice choice;
  Workers workers;
  cache::DiskCache cache;
  std::size_t cacheBytes;  ///< Of the processor's largest cache.
};

/// A launch is finished when it returns.
std::unique_ptr<device::Program> loadProgram(Machine& machine, const lift::Module& module, const device::Label& label);

}  // namespace brcc::cpu
