// Which tiled technique suits a device, and how long its tiles are.
#pragma once

#include "core/signature/tiles.h"
#include "runtime/brook/calls/launch.h"

namespace brcc::runtime {

enum class TileWork : std::uint8_t { Scan, ScanOfReals };

/// Null if the kernel has none, or the device runs no general shaders.
const brook::TechniqueData* tiledTechniqueFor(const brook::KernelDescData& kernel, const device::Device& device);

/// Whether a tiled shader finds each thread's element of each stream by the thread's number.
bool areStreamsInStep(Call& call, const Box& domain);

/// Whether a scan or a compaction can be one launch, with a tile for each round.
bool takesSinglePass(const brook::TechniqueData& technique, const device::Device& device);

/// A single core takes all the elements as one tile, unless it scans reals.
std::uint32_t tileLengthFor(TileWork work, const brook::TechniqueData& technique, const device::Device& device,
                            std::uint32_t count);

/// A group for each tile of the domain.
inline Dispatch inTiles(const KernelCode& code, const brook::TechniqueData& technique, const Argument& leading,
                        const Box& domain, std::uint32_t tileLength, bool tallies = false) {
  return {code,   &technique, leading,
          domain, tallies,    {static_cast<std::uint32_t>(countOf(domain.size)), tileLength, 0, 0}};
}

/// These are compiled into the shader, which then loses all that they do not need.
inline void steer(Dispatch& dispatch, std::uint32_t flags, std::uint32_t items = 0) {
  dispatch.control[2] = flags;
  dispatch.control[3] = items;
  dispatch.fixedControl = 0b1100;
}

/// Takes the place of a general dispatch, if tables of its own would spare a group many atomics.
std::optional<Dispatch> accumulatingInTiles(Call& call, const Dispatch& dispatch);

}  // namespace brcc::runtime
