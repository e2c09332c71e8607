#include "runtime/cal/format.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/cal/result.h"
#include "runtime/device/element.h"

namespace brcc::cal {
namespace {

using device::Channel;

struct Family {
  std::array<CALformat, 3> formats;  ///< With 1, 2 and 4 channels.
  Channel channel;
  bool isNormalized;
};

#define FAMILY(name) {CAL_FORMAT_##name##_1, CAL_FORMAT_##name##_2, CAL_FORMAT_##name##_4}

// The 32-bit NORM formats are CAL_FORMAT_INT_n and CAL_FORMAT_UINT_n, which programs use for plain integers.
constexpr Family families[] = {
    {FAMILY(FLOAT32), Channel::Word, false},       {FAMILY(UNORM_INT32), Channel::Word, false},
    {FAMILY(SNORM_INT32), Channel::Word, false},   {FAMILY(UNSIGNED_INT32), Channel::Word, false},
    {FAMILY(SIGNED_INT32), Channel::Word, false},  {FAMILY(UNSIGNED_INT16), Channel::UInt16, false},
    {FAMILY(SIGNED_INT16), Channel::Int16, false}, {FAMILY(UNSIGNED_INT8), Channel::UInt8, false},
    {FAMILY(SIGNED_INT8), Channel::Int8, false},   {FAMILY(UNORM_INT16), Channel::UInt16, true},
    {FAMILY(SNORM_INT16), Channel::Int16, true},   {FAMILY(UNORM_INT8), Channel::UInt8, true},
    {FAMILY(SNORM_INT8), Channel::Int8, true},
};

#undef FAMILY

bool isSigned(device::Format format) { return format.channel == Channel::Int8 || format.channel == Channel::Int16; }

/// The integer that stands for 1.
float scaleOf(device::Format format) {
  return static_cast<float>((1U << (8 * format.channelBytes() - (isSigned(format) ? 1 : 0))) - 1);
}

}  // namespace

ElementFormat::ElementFormat(CALformat format) {
  if (format == CAL_FORMAT_FLOAT64_1) format = CAL_FORMAT_FLOAT32_2;
  if (format == CAL_FORMAT_FLOAT64_2) format = CAL_FORMAT_FLOAT32_4;
  for (const Family& family : families) {
    const auto* found = std::ranges::find(family.formats, format);
    if (found == family.formats.end()) continue;
    stored = {family.channel, static_cast<std::uint8_t>(1U << (found - family.formats.begin()))};
    isNormalized = family.isNormalized;
    return;
  }
  throw Failure(CAL_RESULT_NOT_SUPPORTED, "format {} is not supported", static_cast<int>(format));
}

void toFloats(const std::byte* elements, device::Format format, std::span<device::ConstantSlot> floats) {
  const float scale = scaleOf(format);
  for (device::ConstantSlot& slot : floats) {
    slot = device::loadElement(elements, format, {0, 0, 0, static_cast<std::uint32_t>(scale)});
    if (format.lanes == 1) slot.fill(slot[0]);
    for (std::uint32_t& lane : slot)
      lane = std::bit_cast<std::uint32_t>(std::max(static_cast<float>(static_cast<std::int32_t>(lane)) / scale, -1.0F));
    elements += format.bytes();
  }
}

void fromFloats(std::span<const device::ConstantSlot> floats, device::Format format, std::byte* elements) {
  const float scale = scaleOf(format), lowest = isSigned(format) ? -1.0F : 0.0F;
  for (device::ConstantSlot slot : floats) {
    for (std::uint32_t& lane : slot) {
      const auto value = std::bit_cast<float>(lane);
      lane = std::isnan(value) ? 0 : std::lrint(std::clamp(value, lowest, 1.0F) * scale);
    }
    device::storeElement(elements, format, slot);
    elements += format.bytes();
  }
}

}  // namespace brcc::cal
