// How one dimension of a reduction is cut into launches. It depends on the sizes and the kind of device alone.
#pragma once

#include "runtime/device/device.h"

namespace brcc::runtime {

/// Lines up to this long are each folded by one thread, from left to right, if their order is kept.
inline constexpr std::uint32_t longestSerialFold = 128;
/// Engines load whole vectors for threads that each fold this few neighbours, if the number is compiled in.
inline std::uint32_t longestFixedFold(const device::DeviceInfo& device) { return device.isGpu ? 32 : 8; }

/// Elements as an array [slabs][length][width], which is to become [slabs][1][width].
struct Lines {
  std::uint32_t slabs, length, width;

  std::size_t count() const { return std::size_t{slabs} * length * width; }
};

/// One launch. Each slab is `blocks` blocks of `fold` rows, and a row holds `interleave` elements of each line. A
/// thread folds a column of a block. What is left of a line is carried over as it is, after the results.
struct FoldStep {
  std::uint32_t blocks, fold, interleave;

  std::uint32_t results() const { return blocks * interleave; }
  std::uint32_t folded() const { return results() * fold; }
};

/// As many rows in blocks of which the last is shorter, and also takes the elements that do not fill a row.
FoldStep withShortLastBlock(const Lines& lines, const FoldStep& step);

/// Only lines that `mayShuffle` are interleaved. `ownRow` is the length of the rows that kernels see the elements in.
FoldStep planStep(const Lines& lines, const device::DeviceInfo& device, bool mayShuffle, std::uint32_t ownRow);

}  // namespace brcc::runtime
