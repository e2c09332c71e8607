// Which threads of a launch each work-item runs.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::gpu {

/// A work-item that runs several threads has more loads in flight, and does once what its threads have in common.
enum class Tiling : std::uint8_t {
  Single,
  Packed,       ///< Neighbours in a row, whose scalar elements move as one vector.
  AlongRow,     ///< Far apart in a row, so that neighbouring work-items still touch neighbouring elements.
  AlongColumn,  ///< Neighbours in a column. In a compute shader: the same thread of consecutive groups.
  Stencil,      ///< Twice as many neighbours in a column, which share their samples where none is clamped.
};

inline constexpr std::uint32_t threadsPerTile = 4;
/// The work-items in a group whose size is ours to choose.
inline constexpr std::size_t usualGroupSize = 256, smallGroupSize = 64;

/// The facts about a launch that this engine compiles for, beyond its `lift::Specialisation`.
struct Placement {
  Tiling tiling = Tiling::Single;  ///< The best for a kernel that cannot be packed.
  bool mayPack = false;            ///< The launch is large, and every row of it starts and ends on a whole vector.
  bool hasOffsets = false;         ///< Some stream starts after the start of its buffer.
  bool isInPlace = false;          ///< An input shares its buffer with a stream that is written.
  bool isSparse = false;           ///< The threads loop, and are too few to fill the device.
  bool isLarge = false;            ///< They fill it, and several times if they loop.
  bool isHuge = false;             ///< They fill it so often that the time to start the launch does not matter.
  bool isLong = false;             ///< It is large, or its groups loop on much of the device. It is no part of the key.

  char key() const {
    const unsigned size = isSparse ? 0 : 1 + isLarge + isHuge;
    return static_cast<char>(static_cast<unsigned>(tiling) << 5 | size << 3 | isInPlace << 2 | mayPack << 1 |
                             hasOffsets);
  }
};

/// `parallelThreads` keep the device busy.
Placement placementOf(const lift::Shader& shader, bool hasLoops, const lift::OrderedLaunch& launch,
                      std::uint32_t parallelThreads);

struct Grid {
  std::uint32_t width, height;
};

/// The threads of a launch, or of each of its planes; a group is a row.
inline Grid areaOf(const lift::OrderedLaunch& launch, std::uint32_t groupSize) {
  return groupSize != 0 ? Grid{groupSize, launch.groups} : Grid{launch.loops.size[0], launch.loops.size[1]};
}

/// The work-items that cover `area`.
Grid gridOf(Grid area, Tiling tiling);

/// Rewrites a kernel so that `pixel` and `group` mean the work-item's place in its grid. Returns the tiling that it
/// used, which is `Single` for a kernel that is large, or whose threads loop apart. `interior` is the branch
/// of `lift::Interior::addBranch`, if the kernel has one.
Tiling applyTiling(lift::Kernel& kernel, Placement placement, ir::Value interior);

/// Makes the groups smaller if their threads do not work together, so that they spread over more compute units.
void splitGroups(lift::Kernel& kernel);

}  // namespace brcc::gpu
