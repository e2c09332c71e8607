// How the units of a launch are dealt to cores. It is a plain function of the work and the number of cores.
//
// Each thread gets one *part*, a run of consecutive units. Launches over the same streams are cut at the same
// fractions, so a core meets the data that it wrote in the step before. A thread takes its part in *chunks*, and a
// thread that has finished takes chunks of the others' parts. That moves data only where the work is uneven.
#pragma once

#include <algorithm>
#include <cstdint>

namespace brcc::cpu {

struct Schedule {
  static constexpr float unknownCost = 1e9F;

  /// What fetching a byte from another core's cache takes, in nanoseconds.
  static constexpr float leastForByte = 0.04F;
  /// A part is worth another core if it takes this long, and longer where the cores lie far apart.
  static constexpr float usualShortestPart = 700;

  /// `cost` is what a unit takes on one core, in nanoseconds.
  static Schedule of(std::uint64_t units, float cost, unsigned cores, float shortestPart = usualShortestPart) {
    // Long enough to stream through memory, and short enough to even out.
    constexpr float shortestChunk = 20'000, longestChunk = 200'000;
    constexpr std::uint64_t usualChunks = 16, chunksIfUnknown = 256;
    // By halves, so that kernels of different cost mostly agree in their parts.
    unsigned parts = cores;
    while (parts > 1 && cost * static_cast<float>(units) < shortestPart * static_cast<float>(parts)) parts /= 2;
    parts = std::clamp<std::uint64_t>(units, 1, parts);

    const std::uint64_t longestPart = (units + parts - 1) / parts;
    const auto unitsIn = [&](float time) { return static_cast<std::uint64_t>(std::min(time / cost, 1e18F)); };
    const std::uint64_t chunk =
        cost == unknownCost ? longestPart / chunksIfUnknown
                            : std::clamp(longestPart / usualChunks, unitsIn(shortestChunk), unitsIn(longestChunk));
    // Equal chunks leave no short one at the end.
    const std::uint64_t chunks = std::max<std::uint64_t>(longestPart / std::max<std::uint64_t>(chunk, 1), 1);
    return {units, parts, std::max<std::uint64_t>((longestPart + chunks - 1) / chunks, 1),
            longestPart <= unitsIn(longestChunk)};
  }

  /// The units that are timed on one core first, when a launch that is expected to be brief might not be.
  static std::uint64_t sampleOf(std::uint64_t units, unsigned cores) {
    constexpr unsigned shareOfPart = 8;
    return std::max<std::uint64_t>(units / cores / shareOfPart, 1);
  }

  std::uint64_t start(unsigned part) const { return units * part / parts; }

  std::uint64_t units;
  unsigned parts;
  std::uint64_t chunk;
  bool isBrief = true;  ///< Waking the threads anew would add much.
};

}  // namespace brcc::cpu
