// The Radeon that CAL says each device is.
#pragma once

#include "CAL/cal.h"
#include "core/il/limits.h"

namespace brcc::cal {

/// Programs size their resources by the number of SIMDs, so the figures must be those of one real chip.
struct Radeon {
  CALtarget target;
  CALuint simds, uavs;
  CALuint largestSide;  ///< Of a resource.
};

inline constexpr Radeon rv770{CAL_TARGET_770, 10, il::radeon::r700Uavs, il::radeon::resourceSide};
inline constexpr Radeon cypress{CAL_TARGET_CYPRESS, 20, il::radeon::evergreenUavs, 2 * il::radeon::resourceSide};

}  // namespace brcc::cal
