#include "runtime/brook/reductions/fold_plan.h"

#include <algorithm>
#include <bit>

namespace brcc::runtime {
namespace {

// A thread folds between these many elements: enough to make launches few, and few enough to keep rounding small.
constexpr std::uint32_t shortestFold = 64;
constexpr std::uint32_t longestFold = 256;

/// A fold of `most` rows or a few less. A launch ends with the threads that go on through the rows that are left over,
/// one by one, and each of those rows takes as long as the next step does for a great many results.
std::uint32_t quickestFold(std::uint32_t rows, std::uint32_t rowLength, std::uint32_t most) {
  constexpr std::uint32_t resultsPerRowLeft = 1 << 19;
  const auto cost = [&](std::uint32_t fold) { return rows / fold * rowLength + rows % fold * resultsPerRowLeft; };
  std::uint32_t best = most;
  for (std::uint32_t fold = most; fold >= most * 3 / 4; --fold)
    if (cost(fold) < cost(best)) best = fold;
  return best;
}

/// Blocks of about `wantedFold` rows.
FoldStep inBlocks(const Lines& lines, std::uint32_t wantedFold, const device::Tuning& tuning,
                  std::uint32_t interleave = 1) {
  const std::uint32_t rows = lines.length / interleave;
  const std::uint32_t blocks = tuning.savesLaunches ? std::max(rows / wantedFold, 1U) : (rows - 1) / wantedFold + 1;
  const std::uint32_t fold = tuning.savesLaunches && blocks != 1
                                 ? quickestFold(rows, lines.slabs * lines.width * interleave, rows / blocks)
                                 : rows / blocks;
  return {rows / fold, fold, interleave};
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
  constexpr std::uint32_t fewestRows = 16, mostResults = 1 << 22, usualRow = 4096;
  if (ownRow < device.tuning().usualRowOfThreads) ownRow = usualRow;
  const std::uint32_t rows = lines.length / ownRow;
  const std::uint32_t wanted = std::clamp((lines.length - 1) / mostResults + 1, fewestRows, longestFold);
  const bool suits = device.tuning().savesLaunches && lines.count() == lines.length &&
                     lines.length / wanted >= device.parallelThreads && rows / wanted >= wanted;
  if (!suits) return std::nullopt;
  const std::uint32_t fold = quickestFold(rows, ownRow, wanted);
  return FoldStep{rows / fold, fold, ownRow};
}

}  // namespace

FoldStep planStep(const Lines& lines, const device::DeviceInfo& device, bool mayShuffle, std::uint32_t ownRow) {
  if (const std::optional<FoldStep> step = alongOwnRows(lines, device, ownRow); step && mayShuffle) return *step;
  const device::Tuning& tuning = device.tuning();
  if (lines.count() <= tuning.longestLastFold) return {1, lines.length, 1};
  const std::size_t perThread = lines.count() / device.parallelThreads;
  const bool isLarge = perThread != 0;
  // Twice the threads that fill a GPU leave less of it idle at the end.
  const std::uint32_t wantedFold =
      std::clamp<std::size_t>(perThread / (tuning.savesLaunches ? 2 : 1), shortestFold, longestFold);

  const std::uint32_t fittingWidth = std::bit_floor(lines.length * lines.width / wantedFold);
  const std::uint32_t rowWidth = std::clamp(fittingWidth, tuning.leastRowOfThreads, tuning.usualRowOfThreads);
  const std::uint32_t interleave = rowWidth / std::bit_floor(lines.width);
  if (mayShuffle && interleave > 1 && lines.length > (isLarge ? tuning.longestPlainLine : longestSerialFold))
    return inBlocks(lines, wantedFold, tuning, interleave);

  const bool hasLongRows = lines.width > longestFold;
  if (isLarge && hasLongRows && lines.length > tuning.mostLongRows && tuning.mostLongRows < wantedFold)
    return inShortBlocks(lines.length, tuning.mostLongRows);
  if (lines.length <= longestSerialFold) return {1, lines.length, 1};
  return isLarge && lines.width == 1 ? inShortBlocks(lines.length, tuning.foldedNeighbours)
                                     : inBlocks(lines, wantedFold, tuning);
}

}  // namespace brcc::runtime
