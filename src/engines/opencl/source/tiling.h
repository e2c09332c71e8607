// Which pixels each work-item computes.
#pragma once

#include "lift/kernel.h"

namespace brcc::opencl {

/// A work-item that computes several pixels has more loads in flight, and shares those that its pixels have in common.
enum class Tiling : std::uint8_t {
  Single,
  AlongRow,     ///< Pixels that lie `rowStep` apart, so that neighbouring work-items still touch neighbouring elements.
  AlongColumn,  ///< Consecutive pixels of a column.
};

inline constexpr std::uint32_t pixelsPerTile = 4;
inline constexpr std::uint32_t rowStep = 256;

struct Grid {
  std::uint32_t width, height;
};

/// The best tiling for a launch, on a device that `parallelThreads` keep busy, if the kernel gains from any.
Tiling chooseTiling(const device::Rectangle& pixels, std::uint32_t parallelThreads);

/// The work-items that cover `pixels`.
Grid gridOf(const device::Rectangle& pixels, Tiling tiling);

/// Rewrites a pixel shader so that `pixel` means the work-item's place in its grid. Returns the tiling that it used,
/// which is `Single` for a kernel that is large, or whose threads loop apart.
Tiling applyTiling(lift::Kernel& kernel, Tiling wanted);

}  // namespace brcc::opencl
