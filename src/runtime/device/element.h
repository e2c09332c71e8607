// Between a packed element in memory and the four lanes that a shader sees.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "runtime/device/device.h"

namespace brcc::device {

/// Lanes that the format lacks come from `absent`.
inline ConstantSlot loadElement(const std::byte* element, Format format, ConstantSlot absent = {}) {
  auto load = [&]<class T>(T channel) {
    for (unsigned lane = 0; lane < format.lanes; ++lane) {
      std::memcpy(&channel, element + lane * sizeof channel, sizeof channel);
      absent[lane] = static_cast<std::uint32_t>(+channel);
    }
  };
  switch (format.channel) {
    case Channel::Word: load(std::uint32_t{}); break;
    case Channel::Int8: load(std::int8_t{}); break;
    case Channel::UInt8:
    case Channel::UNorm8: load(std::uint8_t{}); break;
    case Channel::Int16: load(std::int16_t{}); break;
    case Channel::UInt16:
    case Channel::UNorm16: load(std::uint16_t{}); break;
  }
  for (unsigned lane = 0; format.isNormalized() && lane < format.lanes; ++lane)
    absent[lane] = std::bit_cast<std::uint32_t>(static_cast<float>(absent[lane]) / format.rawOne());
  return absent;
}

/// Hosts are little-endian, so a lane's first bytes are its low ones.
inline void storeElement(std::byte* element, Format format, ConstantSlot lanes) {
  for (unsigned lane = 0; format.isNormalized() && lane < format.lanes; ++lane) {
    const auto value = std::bit_cast<float>(lanes[lane]);
    lanes[lane] =
        value > 0 ? static_cast<std::uint32_t>(std::floor(std::min(value, 1.0F) * format.rawOne() + 0.5F)) : 0;
  }
  const unsigned bytes = format.channelBytes();
  for (unsigned lane = 0; lane < format.lanes; ++lane) std::memcpy(element + lane * bytes, &lanes[lane], bytes);
}

}  // namespace brcc::device
