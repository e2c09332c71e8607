#include "runtime/brook/reductions/group_fold.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/signature/signature.h"
#include "runtime/brook/calls/launch.h"

namespace brcc::runtime {
namespace {

/// One group folds this many elements as fast as two launches do. A longer line is first cut into tiles.
constexpr std::uint32_t longestTile = 1 << 14;
constexpr std::uint32_t shortestTile = 1024, usualTiles = 1024;

/// The arguments keep their regions, to which `totals` may refer.
void foldTiles(Call& call, Argument& input, Argument& output, const Region& elements, const Region& totals,
               std::uint32_t tileLength) {
  const Region folded = std::exchange(input.region, elements), result = std::exchange(output.region, Region(totals));
  for (Argument* argument : {&input, &output}) argument->surface = argument->region.folded();
  call.isTallying = true;
  launchTiles(call, output, *call.descriptor().grouped, {{}, input.region.shape}, tileLength);
  call.isTallying = false;
  input.region = folded;
  output.region = result;
}

}  // namespace

bool gainsByGroups(const Call& call, const device::Device& device, const Lines& lines) {
  const std::optional<brook::TechniqueData>& grouped = call.descriptor().grouped;
  if (!device.info().hasCommandQueue || !grouped || !grouped->passes.front().tallies) return false;
  const bool areFew = lines.slabs <= device.info().parallelThreads / signature::threadsOfGroupedTile;
  return lines.length != 1 && lines.width == 1 && areFew && (lines.slabs == 1 || lines.length <= longestTile);
}

void foldInGroups(Call& call, Argument& input, Argument& output, const Region& lines, const Region& totals) {
  const std::uint32_t length = countOf(lines.shape) / countOf(totals.shape);
  if (length <= longestTile) return foldTiles(call, input, output, lines, totals, length);
  const std::uint32_t tileLength = std::max(std::bit_ceil(length / usualTiles), shortestTile);
  const Region partials = call.temporary(totals, 1, {(length - 1) / tileLength + 1, 1, 1, 1});
  foldTiles(call, input, output, lines, partials, tileLength);
  foldInGroups(call, input, output, partials, totals);
}

}  // namespace brcc::runtime
