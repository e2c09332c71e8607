// Estimates of time, and the cheapest way to cut steps into groups.
#pragma once

#include "runtime/fusion/fusion.h"
#include "runtime/fusion/planning/group.h"

namespace brcc::fusion {

/// What a kind of device does in a nanosecond. Only the proportions decide what is fused; under
/// `Mode::Always` a launch is so dear that all is.
struct Rates {
  Rates(const device::DeviceInfo& device, Mode mode);

  double bytes, operations, launches;
  double operationTime, awayPenalty;
  double cachedBytes;  ///< Up to so many come from a cache, several times as fast.
  bool runsInBands;    ///< Which keeps the input of a stencil in the cache without repeating any work.
};

double nanosecondsFor(const Group& group, const Rates& rates);

/// Groups are runs of steps, so they keep the order of the calls, and need no more streams stored than the calls do.
std::vector<Group> cheapestGroups(const Outline& outline, const Rates& rates, bool mayRepeatWork);

}  // namespace brcc::fusion
