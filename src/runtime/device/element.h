// Between a packed element in memory and the four lanes that a shader sees.
#pragma once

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
    case Channel::UInt8: load(std::uint8_t{}); break;
    case Channel::Int16: load(std::int16_t{}); break;
    case Channel::UInt16: load(std::uint16_t{}); break;
  }
  return absent;
}

/// Hosts are little-endian, so a lane's first bytes are its low ones.
inline void storeElement(std::byte* element, Format format, const ConstantSlot& lanes) {
  const unsigned bytes = format.channelBytes();
  for (unsigned lane = 0; lane < format.lanes; ++lane) std::memcpy(element + lane * bytes, &lanes[lane], bytes);
}

}  // namespace brcc::device
