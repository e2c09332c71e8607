// Runs a reduction as a scan.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// Elements are taken x fastest. The grouping of the folds is the same on every run on one device.
void runScan(Call& call);

}  // namespace brcc::runtime
