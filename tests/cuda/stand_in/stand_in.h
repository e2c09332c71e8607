// A stand-in for NVIDIA's driver and NVRTC. It builds kernels with the host's compiler, and runs each command at once.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace brcc::stand_in {

/// Makes the driver's call of that number fail, counted from now, and if it is `lasting` all later ones.
void failAt(long call, bool isLasting);
void stopFailing();
bool hasFailed();

struct Counts {
  unsigned launches, graphLaunches, nodeUpdates, earlyStarts, allocations, waits, copies, clears;
  unsigned blocks;  ///< Of the latest launch, like the next.
  std::array<unsigned, 3> block;
};
const Counts& counts();

/// Of the kernels that have been compiled, in order.
const std::vector<std::string>& sources();

}  // namespace brcc::stand_in
