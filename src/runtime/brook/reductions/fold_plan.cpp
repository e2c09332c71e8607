#include "runtime/brook/reductions/fold_plan.h"

#include <algorithm>
#include <bit>

namespace brcc::runtime {
namespace {

// A thread folds between these many elements: enough to make launches few, and few enough to keep rounding small.
constexpr std::uint32_t shortestFold = 64;
constexpr std::uint32_t longestFold = 256;

/// What suits a kind of device.
struct Tastes {
  /// Of a row of threads. A CPU reads memory in order if it runs a whole row at once, and with AVX2 it runs 32.
  std::uint32_t leastWidth, usualWidth;
  /// A longer line is worth interleaving.
  std::uint32_t longestPlainLine;
  /// The neighbours that a thread folds, where there are many threads.
  std::uint32_t neighbours;
  /// The long rows that a thread walks down. A CPU fetches ahead in only so many.
  std::uint32_t mostLongRows;
  /// Whether a launch costs more than a fold of up to twice the length.
  bool savesLaunches;
};
constexpr Tastes cpuTastes{16, 32, longestSerialFold, 4, 16, false}, gpuTastes{8, 256, 31, 8, longestFold, true};

/// Blocks of about `wantedFold` rows, which leave little to carry over.
FoldStep inBlocks(std::uint32_t length, std::uint32_t wantedFold, const Tastes& tastes, std::uint32_t interleave = 1) {
  const std::uint32_t rows = length / interleave;
  const std::uint32_t blocks = tastes.savesLaunches ? std::max(rows / wantedFold, 1U) : (rows - 1) / wantedFold + 1;
  return {blocks, rows / blocks, interleave};
}

/// Blocks of exactly `fold` rows, or of a few less if those leave nothing over.
FoldStep inShortBlocks(std::uint32_t length, std::uint32_t fold) {
  for (std::uint32_t divisor = fold; divisor > fold / 2; --divisor)
    if (length % divisor == 0) return {length / divisor, divisor, 1};
  return {length / fold, fold, 1};
}

/// On a GPU, each thread of a large reduction to one value folds a few of the stream's own rows. The maps that are
/// fused into it then know their positions without dividing, and go through memory as they would alone.
std::optional<FoldStep> alongOwnRows(const Lines& lines, const device::DeviceInfo& device, std::uint32_t ownRow) {
  constexpr std::uint32_t fewestRows = 16, mostResults = 1 << 22;
  const std::uint32_t fold = std::clamp((lines.length - 1) / mostResults + 1, fewestRows, longestFold);
  const std::uint32_t blocks = lines.length / ownRow / fold;
  const bool suits = device.isGpu && lines.count() == lines.length && lines.length / fold >= device.parallelThreads &&
                     ownRow >= gpuTastes.usualWidth && blocks >= fold;
  return suits ? std::optional(FoldStep{blocks, fold, ownRow}) : std::nullopt;
}

}  // namespace

FoldStep withShortLastBlock(const Lines& lines, const FoldStep& step) {
  const std::uint32_t rows = lines.length / step.interleave, fold = (rows - 1) / step.blocks + 1;
  return {(rows - 1) / fold + 1, fold, step.interleave};
}

FoldStep planStep(const Lines& lines, const device::DeviceInfo& device, bool mayShuffle, std::uint32_t ownRow) {
  if (const std::optional<FoldStep> step = alongOwnRows(lines, device, ownRow); step && mayShuffle) return *step;
  const Tastes& tastes = device.isGpu ? gpuTastes : cpuTastes;
  const std::size_t perThread = lines.count() / device.parallelThreads;
  const bool isLarge = perThread != 0;
  const std::uint32_t wantedFold = std::clamp<std::size_t>(perThread, shortestFold, longestFold);

  const std::uint32_t fittingWidth = std::bit_floor(lines.length * lines.width / wantedFold);
  const std::uint32_t rowWidth = std::clamp(fittingWidth, tastes.leastWidth, tastes.usualWidth);
  const std::uint32_t interleave = rowWidth / std::bit_floor(lines.width);
  if (mayShuffle && interleave > 1 && lines.length > (isLarge ? tastes.longestPlainLine : longestSerialFold))
    return inBlocks(lines.length, wantedFold, tastes, interleave);

  const bool hasLongRows = lines.width > longestFold;
  if (isLarge && hasLongRows && lines.length > tastes.mostLongRows && tastes.mostLongRows < wantedFold)
    return inShortBlocks(lines.length, tastes.mostLongRows);
  if (lines.length <= longestSerialFold) return {1, lines.length, 1};
  return isLarge && lines.width == 1 ? inShortBlocks(lines.length, tastes.neighbours)
                                     : inBlocks(lines.length, wantedFold, tastes);
}

}  // namespace brcc::runtime
