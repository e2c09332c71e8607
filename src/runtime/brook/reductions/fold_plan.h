// How the lines of a reduction are cut into steps. It depends on the sizes and the kind of device alone.
#pragma once

#include "runtime/device/device.h"

namespace brcc::runtime {

/// Lines up to this long are each folded by one thread, from left to right, if their order is kept.
inline constexpr std::uint32_t longestSerialFold = 128;
/// Elements as an array [slabs][length][width], which is to become [slabs][1][width].
struct Lines {
  std::uint32_t slabs, length, width;

  std::size_t count() const { return std::size_t{slabs} * length * width; }
};

/// One launch. Each slab is `blocks` blocks of `fold` rows, and a row holds `interleave` elements of each line. A
/// thread folds a column of a block. What is left of a line is shorter than a block.
struct FoldStep {
  std::uint32_t blocks, fold, interleave;

  std::uint32_t results() const { return blocks * interleave; }
  std::uint32_t folded() const { return results() * fold; }
};

/// Only lines that `mayShuffle` are interleaved. `ownRow` is the length of the stream's own rows, or 0.
FoldStep planStep(const Lines& lines, const device::DeviceInfo& device, bool mayShuffle, std::uint32_t ownRow);

}  // namespace brcc::runtime
