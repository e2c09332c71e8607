// Which tiled technique suits a device, and how long its tiles are.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

enum class TileWork : std::uint8_t { Scan, ScanOfReals, Accumulation };

/// Null if the kernel has none, or the device keeps to a Radeon's shaders or runs C++.
const brook::TechniqueData* tiledTechniqueFor(const brook::KernelDescData& kernel, const device::Device& device);

/// Whether a tiled shader finds each thread's element of each stream by the thread's number.
bool areStreamsInStep(Call& call, const Domain& domain);

/// For a call whose arguments have their surfaces. Null unless tables of its own would spare a group many atomics.
const brook::TechniqueData* accumulatingTechniqueFor(Call& call, const Argument& leading, const Domain& domain);

/// A single core takes all the elements as one tile, unless it scans reals.
std::uint32_t tileLengthFor(TileWork work, const brook::TechniqueData& technique, const device::Device& device,
                            std::uint32_t count);

}  // namespace brcc::runtime
