#include "runtime/brook/calls/tiles.h"

#include "core/signature/signature.h"
#include "runtime/brook/calls/technique.h"

namespace brcc::runtime {
namespace {

std::uint32_t groupsOnGpu(TileWork work, const device::DeviceInfo& device) {
  // Short tiles keep a GPU full to the end, and one group still scans this many totals in a few rounds.
  constexpr std::uint32_t scanningGroups = 7500;
  // Each table is added to the same few words, so there are no more than surely run at once.
  const std::uint32_t residentGroups = device.parallelThreads / 2 / signature::threadsOfGroupedTile;
  return work == TileWork::Accumulation ? residentGroups : scanningGroups;
}

}  // namespace

const brook::TechniqueData* tiledTechniqueFor(const brook::KernelDescData& kernel, const device::Device& device) {
  if (!canEditShaders(device)) return nullptr;
  if (kernel.serial && !device.info().isGpu) return &*kernel.serial;
  return kernel.grouped ? &*kernel.grouped : nullptr;
}

bool areStreamsInStep(Call& call, const Domain& domain) {
  return !call.toleratesShapes && std::ranges::all_of(call.arguments(), [&](const Argument& argument) {
    if (argument.isVout || (argument.role != Role::Input && argument.role != Role::Output)) return true;
    return domain.offset == Extent{} && argument.region.shape == domain.size && argument.region.isUnbroken();
  });
}

const brook::TechniqueData* accumulatingTechniqueFor(Call& call, const Argument& leading, const Domain& domain) {
  // With fewer threads, clearing and flushing a table would take longer than it saves.
  constexpr std::size_t fewestThreads = 4096;
  const brook::KernelDescData& kernel = call.descriptor();
  if (!kernel.grouped || kernel.grouped->passes.front().tallies || countOf(domain.size) < fewestThreads) return nullptr;
  return areStreamsInStep(call, domain) ? tiledTechniqueFor(kernel, leading.region.storage->device()) : nullptr;
}

std::uint32_t tileLengthFor(TileWork work, const brook::TechniqueData& technique, const device::Device& device,
                            std::uint32_t count) {
  // Long enough that starting and ending a tile cost nothing on a CPU.
  constexpr std::uint32_t longTile = 1 << 16;
  // One thread rounds at each step of a tile, so the error of a long scan of reals grows with this.
  constexpr std::uint32_t tileOfReals = 1 << 12;
  // A few rounds of one group take less time than further launches.
  constexpr std::uint32_t fewRounds = 4;

  const std::uint32_t round = technique.roundLength;
  const auto inRounds = [&](std::uint32_t length) { return ((length - 1) / round + 1) * round; };
  if (count <= fewRounds * round) return inRounds(count);
  if (work == TileWork::ScanOfReals && !device.info().isGpu) return inRounds(count <= longTile ? count : tileOfReals);
  if (device.info().cores == 1 && work != TileWork::ScanOfReals) return inRounds(count);
  return inRounds(device.info().isGpu ? (count - 1) / groupsOnGpu(work, device.info()) + 1 : longTile);
}

}  // namespace brcc::runtime
