// What the runtime tells the groups of a tiled shader, and the *group words*, through which those hear of each other.
#pragma once

#include <cstdint>

namespace brcc::signature::tiles {

/// The third word of the constant `Usage::Tiles`.
enum Flags : std::uint32_t {
  Exclusive = 1,  ///< Of a scan.
  Apart = 2,      ///< Each tile of a scan starts afresh.
  /// Each tile of a scan or a compaction is one round, and looks back for its carry.
  SinglePass = 4,
};

/// The first group word counts groups, and starts as 0. A compaction leaves the number of its pushes in the second.
inline constexpr std::uint32_t counterWord = 0, pushesWord = 1, firstTotalWord = 2;

/// A node of the tree in compiler/emit/tile_look_back.cpp has 2 to this power children.
inline constexpr std::uint32_t levelBits = 4;

/// They must all start as 0.
constexpr std::uint32_t wordsOfLookBack(std::uint32_t tiles, std::uint32_t elementWords) {
  return firstTotalWord + 2 * elementWords * (tiles + tiles / ((1 << levelBits) - 1));
}

}  // namespace brcc::signature::tiles
