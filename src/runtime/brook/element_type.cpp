#include "runtime/brook/element_type.h"

#include "runtime/brook/error_log.h"

namespace brcc::runtime {
namespace {

bool isDouble(brook::BRformat type) { return type == brook::BR_FORMAT_DOUBLE_1 || type == brook::BR_FORMAT_DOUBLE_2; }

}  // namespace

device::Format formatOf(brook::BRformat type) {
  using device::Channel;
  auto from = [type](brook::BRformat first, Channel channel, int words = 1) {
    return device::Format{channel, static_cast<std::uint8_t>(((type - first) % 4 + 1) * words)};
  };
  if (type >= brook::BR_FORMAT_SHORT_1) return from(brook::BR_FORMAT_SHORT_1, Channel::Int16);
  if (type >= brook::BR_FORMAT_USHORT_1) return from(brook::BR_FORMAT_USHORT_1, Channel::UInt16);
  if (type >= brook::BR_FORMAT_CHAR_1) return from(brook::BR_FORMAT_CHAR_1, Channel::Int8);
  if (type >= brook::BR_FORMAT_UCHAR_1) return from(brook::BR_FORMAT_UCHAR_1, Channel::UInt8);
  if (isDouble(type)) return from(brook::BR_FORMAT_DOUBLE_1, Channel::Word, 2);
  return from(brook::BR_FORMAT_FLOAT_1, Channel::Word);
}

std::size_t Field::scalarBytes() const { return isDouble(type) ? sizeof(double) : format.channelBytes(); }

ElementType::ElementType(const brook::StreamData::ElementType& described) : hostSize(described.size) {
  std::size_t end = 0;
  for (unsigned i = 0; i < described.fieldCount; ++i) {
    const brook::BRformat type = described.formats[i];
    const device::Format format = formatOf(type);
    const std::size_t alignment = isDouble(type) ? alignof(double) : format.channelBytes();
    const std::size_t offset =
        described.offsets != nullptr ? described.offsets[i] : (end + alignment - 1) / alignment * alignment;
    end = offset + format.bytes();
    if (end > hostSize)
      throw Failure(brook::BR_ERROR_DECLARATION, "field {} does not fit in an element of {} bytes", i + 1, hostSize);
    fields.push_back({type, format, offset});
  }
}

}  // namespace brcc::runtime
