// Estimates of time, and the cheapest way to cut steps into groups.
#pragma once

#include "runtime/fusion/fusion.h"
#include "runtime/fusion/planning/group.h"

namespace brcc::fusion {

/// What a kind of device does in a nanosecond. Only the proportions decide what is fused; under
/// `Mode::Always` a launch is so dear that all is.
struct Rates {
  Rates(const device::DeviceInfo& device, Mode mode);

  /// The rows in a band of such a step's streams; 0 if bands would gain nothing.
  std::uint32_t bandRows(const Outline::Step& step) const;
  /// The same for a core that has bands of its own.
  std::uint32_t ownBandRows(const Outline::Step& step) const;

  double bytes, operations, launches;
  double awayPenalty;         ///< A CPU tests the indices of each sample apart.
  std::size_t bandBytes = 0;  ///< Of each stream.
  std::uint32_t leastBands = 6;
  /// The least length of a strip, in its halos or its bands. Seams would meet with fewer than 4.
  std::uint32_t halosInStrip = 8;
};

double nanosecondsFor(const Group& group, const Rates& rates);

/// Groups are runs of steps, so they keep the order of the calls, and need no more streams stored than the calls do.
std::vector<Group> cheapestGroups(const Outline& outline, const Rates& rates, bool mayBeBold);

}  // namespace brcc::fusion
