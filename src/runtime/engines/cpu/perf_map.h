// Tells Linux's `perf` which kernel an address belongs to.
#pragma once

#include "runtime/device/label.h"
#include "runtime/engines/cpu/entry.h"

namespace brcc::cpu {

/// Adds the code of `object`, which starts at `entry`, to /tmp/perf-PID.map, if `perf` started the program or the
/// kernel is profiled.
void nameForPerf(std::string_view object, EntryPoint entry, const device::Label& label);

}  // namespace brcc::cpu
