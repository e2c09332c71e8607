#include "runtime/brook/reductions/fold_plan.h"

#include <algorithm>
#include <bit>

namespace brcc::runtime {
namespace {

// A thread folds between these many elements: enough to make launches few, and few enough to keep rounding small.
constexpr std::uint32_t shortestFold = 64;
constexpr std::uint32_t longestFold = 256;

/// Blocks of about `wantedFold` rows.
FoldStep inBlocks(std::uint32_t length, std::uint32_t wantedFold, const device::Tuning& tuning,
                  std::uint32_t interleave = 1) {
  const std::uint32_t rows = length / interleave;
  const std::uint32_t fold =
      rows / (tuning.savesLaunches ? std::max(rows / wantedFold, 1U) : (rows - 1) / wantedFold + 1);
  return {rows / fold, fold, interleave};
}

/// Blocks of exactly `fold` rows, or of a few less if those leave nothing over.
FoldStep inShortBlocks(std::uint32_t length, std::uint32_t fold) {
  for (std::uint32_t divisor = fold; divisor > fold / 2; --divisor)
    if (length % divisor == 0) return {length / divisor, divisor, 1};
  return {length / fold, fold, 1};
}

/// Of the folds from `least` to half as many again. A launch ends with the threads that go on through the rows that are
/// left over, one by one, and each of those takes as long as the next step does for a great many results.
std::uint32_t quickestFold(std::uint32_t rows, std::uint32_t row, std::uint32_t least, std::uint32_t leastResults) {
  constexpr std::uint32_t resultsPerRowLeft = 1 << 19;
  const auto cost = [&](std::uint32_t fold) { return rows / fold * row + rows % fold * resultsPerRowLeft; };
  std::uint32_t best = least;
  for (std::uint32_t fold = least; fold <= least * 3 / 2 && rows / fold * row >= leastResults; ++fold)
    if (cost(fold) < cost(best)) best = fold;
  return best;
}

/// On a GPU, each thread of a large reduction to one value folds a few of the stream's own rows. The maps that are
/// fused into it then know their positions without dividing, and go through memory as they would alone.
std::optional<FoldStep> alongOwnRows(const Lines& lines, const device::DeviceInfo& device, std::uint32_t ownRow) {
  constexpr std::uint32_t fewestRows = 16, mostResults = 1 << 22, usualRow = 4096;
  if (ownRow < device.tuning().usualRowOfThreads) ownRow = usualRow;
  if (!device.tuning().savesLaunches || lines.count() != lines.length) return std::nullopt;
  const std::uint32_t least = std::clamp((lines.length - 1) / mostResults + 1, fewestRows, longestFold);
  const std::uint32_t fold =
      least == fewestRows ? quickestFold(lines.length / ownRow, ownRow, least, device.parallelThreads) : least;
  const std::uint32_t blocks = lines.length / ownRow / fold;
  const bool suits = lines.length / fold >= device.parallelThreads && blocks >= fold;
  return suits ? std::optional(FoldStep{blocks, fold, ownRow}) : std::nullopt;
}

}  // namespace

FoldStep planStep(const Lines& lines, const device::DeviceInfo& device, bool mayShuffle, std::uint32_t ownRow) {
  if (const std::optional<FoldStep> step = alongOwnRows(lines, device, ownRow); step && mayShuffle) return *step;
  const device::Tuning& tuning = device.tuning();
  if (lines.count() <= tuning.longestLastFold) return {1, lines.length, 1};
  const std::size_t perThread = lines.count() / device.parallelThreads;
  const bool isLarge = perThread != 0;
  const std::uint32_t wantedFold = std::clamp<std::size_t>(perThread, shortestFold, longestFold);

  const std::uint32_t fittingWidth = std::bit_floor(lines.length * lines.width / wantedFold);
  const std::uint32_t rowWidth = std::clamp(fittingWidth, tuning.leastRowOfThreads, tuning.usualRowOfThreads);
  const std::uint32_t interleave = rowWidth / std::bit_floor(lines.width);
  if (mayShuffle && interleave > 1 && lines.length > (isLarge ? tuning.longestPlainLine : longestSerialFold))
    return inBlocks(lines.length, wantedFold, tuning, interleave);

  const bool hasLongRows = lines.width > longestFold;
  if (isLarge && hasLongRows && lines.length > tuning.mostLongRows && tuning.mostLongRows < wantedFold)
    return inShortBlocks(lines.length, tuning.mostLongRows);
  if (lines.length <= longestSerialFold) return {1, lines.length, 1};
  return isLarge && lines.width == 1 ? inShortBlocks(lines.length, tuning.foldedNeighbours)
                                     : inBlocks(lines.length, wantedFold, tuning);
}

}  // namespace brcc::runtime
