// Ends a reduction with groups that each fold a tile, in any order.
#pragma once

#include "runtime/brook/calls/call.h"
#include "runtime/brook/reductions/fold_plan.h"

namespace brcc::runtime {

/// Through OpenCL, a launch costs more than the barriers of a few groups, which take the place of several launches.
bool gainsByGroups(const Call& call, const device::Device& device, const Lines& lines);

/// `lines` is a run of as many lines as `totals`, which is unbroken, has elements.
void foldInGroups(Call& call, Argument& input, Argument& output, const Region& lines, const Region& totals);

}  // namespace brcc::runtime
