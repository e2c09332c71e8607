#include "runtime/brook/tiles.h"

#include "runtime/brook/technique.h"

namespace brcc::runtime {

const brook::TechniqueData* tiledTechniqueFor(const brook::KernelDescData& kernel, const device::Device& device) {
  if (!canEditShaders(device)) return nullptr;
  if (kernel.serial && !device.info().isGpu) return &*kernel.serial;
  return kernel.grouped ? &*kernel.grouped : nullptr;
}

std::uint32_t tileLengthFor(const brook::TechniqueData& technique, const device::Device& device, std::uint32_t count,
                            bool isExact) {
  // Long enough that starting and ending a tile cost nothing on a CPU.
  constexpr std::uint32_t longTile = 1 << 16;
  // About as many groups as a large GPU holds at once, and few enough for one group to scan their totals in a round.
  constexpr std::uint32_t mostGroups = 1920;
  // A few rounds of one group take less time than further launches.
  constexpr std::uint32_t fewRounds = 4;

  const std::uint32_t round = technique.roundLength;
  const auto inRounds = [&](std::uint32_t length) { return ((length - 1) / round + 1) * round; };
  if (count <= fewRounds * round || (isExact && device.info().cores == 1)) return inRounds(count);
  return inRounds(device.info().isGpu ? (count - 1) / mostGroups + 1 : longTile);
}

}  // namespace brcc::runtime
