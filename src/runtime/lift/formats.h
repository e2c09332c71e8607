// What an element's format does to a word on its way to memory and back.
#pragma once

#include "core/ir/factory.h"
#include "runtime/device/device.h"

namespace brcc::lift {

/// The integer that a normalized format stores for the float with these bits.
ir::Value quantised(ir::Factory& factory, device::Format format, ir::Value word);
/// The bits of the float that such an integer stands for.
ir::Value dequantised(ir::Factory& factory, device::Format format, ir::Value raw);

/// The lane that a sample of `lane` reads. If that is beyond the format's, the sample gives `absentWord`.
inline unsigned sampledLane(device::Format format, unsigned lane) { return format.lanes == 1 ? 0 : lane; }
inline std::uint32_t absentWord(unsigned lane) { return lane == 3 ? std::bit_cast<std::uint32_t>(1.0F) : 0; }

/// What a sample gives of one lane of an element that was stored from `words`.
ir::Value throughMemory(ir::Factory& factory, device::Format format, const std::array<ir::Value, 4>& words,
                        unsigned lane);

}  // namespace brcc::lift
