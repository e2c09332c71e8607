// Which tiled technique suits a device, and how long its tiles are.
#pragma once

#include "runtime/brook/descriptor.h"

namespace brcc::runtime {

/// Null if the kernel has none, or the device keeps to a Radeon's shaders or runs C++.
const brook::TechniqueData* tiledTechniqueFor(const brook::KernelDescData& kernel, const device::Device& device);

/// If the results are `exact`, and so the same for any tiles, it may depend on the number of cores.
std::uint32_t tileLengthFor(const brook::TechniqueData& technique, const device::Device& device, std::uint32_t count,
                            bool isExact);

}  // namespace brcc::runtime
