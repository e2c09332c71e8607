// Runs a reduction as a scan.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// Elements are taken x fastest. The grouping of the folds is the same on every run on one device.
/// `first` is the first result of an exclusive scan, as the host lays it out, or else null.
void runScan(Call& call, const void* first);

}  // namespace brcc::runtime
