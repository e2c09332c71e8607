#include "runtime/brook/calls/tiles.h"

#include <algorithm>

namespace brcc::runtime {
namespace {

std::size_t wordsOfScatters(Call& call) {
  std::size_t words = 0;
  for (const Argument& argument : call.arguments())
    if (argument.role == Role::Scatter) words += countOf(argument.region.shape) * argument.region.type().hostSize / 4;
  return words;
}

/// Each table is added to the same few words, so there are no more than can run at once, and each takes a few times as
/// many elements as it has words.
std::uint32_t lengthToAccumulate(std::size_t words, const device::DeviceInfo& device, std::uint32_t round,
                                 std::uint32_t count) {
  constexpr std::uint32_t threads = signature::threadsOfGroupedTile, elementsPerWord = 4;
  const std::uint32_t shortest = std::clamp<std::size_t>(words * elementsPerWord / threads * threads, threads, round);
  const std::uint32_t length = std::max((count - 1) / (device.parallelThreads * 3 / 4 / threads) + 1, shortest);
  const std::uint32_t unit = length < round ? threads : round;
  return ((length - 1) / unit + 1) * unit;
}

}  // namespace

const brook::TechniqueData* tiledTechniqueFor(const brook::KernelDescData& kernel, const device::Device& device) {
  if (!device.info().runsGeneralShaders()) return nullptr;
  if (kernel.serial && device.info().tuning().scanningGroups == 0) return &*kernel.serial;
  return kernel.grouped ? &*kernel.grouped : nullptr;
}

bool areStreamsInStep(Call& call, const Box& domain) {
  return !call.toleratesShapes && std::ranges::all_of(call.arguments(), [&](const Argument& argument) {
    if (argument.isVout || (argument.role != Role::Input && argument.role != Role::Output)) return true;
    const Region& region = argument.region;
    return domain.offset == Extent{} && region.shape == domain.size && !argument.isResized &&
           (region.isDense() || !region.storage->isOnDevice());
  });
}

bool takesSinglePass(const brook::TechniqueData& technique, const device::Device& device) {
  const device::DeviceInfo& info = device.info();
  return info.hasForwardProgress && info.tuning().scanningGroups != 0 && technique.roundLength != 1;
}

std::uint32_t tileLengthFor(TileWork work, const brook::TechniqueData& technique, const device::Device& device,
                            std::uint32_t count) {
  // Long enough that starting and ending a tile cost nothing on a CPU.
  constexpr std::uint32_t longTile = 1 << 16;
  // One thread rounds at each step of a tile, so the error of a long scan of reals grows with this.
  constexpr std::uint32_t tileOfReals = 1 << 12;
  // A few rounds of one group take less time than further launches.
  constexpr std::uint32_t fewRounds = 4;
  const device::DeviceInfo& info = device.info();
  const std::uint32_t round = technique.roundLength;
  const auto inRounds = [&](std::uint32_t length) { return ((length - 1) / round + 1) * round; };
  if (count <= fewRounds * round) return inRounds(count);
  if (const std::uint32_t groups = info.tuning().scanningGroups; groups != 0) return inRounds((count - 1) / groups + 1);
  if (work == TileWork::ScanOfReals) return inRounds(count <= longTile ? count : tileOfReals);
  return inRounds(info.cores == 1 ? count : longTile);
}

std::optional<Dispatch> accumulatingInTiles(Call& call, const Dispatch& dispatch) {
  // With fewer threads, clearing and flushing a table would take longer than it saves.
  constexpr std::size_t fewestThreads = 4096;
  const brook::KernelDescData& kernel = call.descriptor();
  const std::size_t threads = countOf(dispatch.domain.size);
  if (dispatch.technique == nullptr || !kernel.grouped || kernel.grouped->passes.front().tallies ||
      threads < fewestThreads || !areStreamsInStep(call, dispatch.domain))
    return std::nullopt;
  const device::Device& device = dispatch.leading.region.device();
  // A CPU's engine has a copy for each core instead.
  if (device.info().tuning().scanningGroups == 0) return std::nullopt;
  // A small launch whose threads seldom meet at a word is done before the tables would be.
  constexpr std::size_t fewestThreadsPerWord = 16, smallLaunch = 1 << 20;
  const std::size_t words = wordsOfScatters(call);
  if (threads < std::min(fewestThreadsPerWord * words, smallLaunch)) return std::nullopt;
  return inTiles(dispatch.code, *kernel.grouped, dispatch.leading, dispatch.domain,
                 lengthToAccumulate(words, device.info(), kernel.grouped->roundLength, threads));
}

}  // namespace brcc::runtime
