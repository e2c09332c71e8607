#include "runtime/brook/streams/element_type.h"

#include "runtime/brook/streams/error_log.h"
#include "runtime/device/element.h"

namespace brcc::runtime {
namespace {

bool isDouble(brook::BRformat type) { return type == brook::BR_FORMAT_DOUBLE_1 || type == brook::BR_FORMAT_DOUBLE_2; }

bool isLong(brook::BRformat type) { return type >= brook::BR_FORMAT_LONGLONG_1; }

std::size_t roundedUp(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

device::Format formatOf(brook::BRformat type) {
  using device::Channel;
  auto from = [type](brook::BRformat first, Channel channel, int words = 1) {
    return device::Format{channel, static_cast<std::uint8_t>(((type - first) % 4 + 1) * words)};
  };
  if (type >= brook::BR_FORMAT_ULONGLONG_1) return from(brook::BR_FORMAT_ULONGLONG_1, Channel::Word, 2);
  if (isLong(type)) return from(brook::BR_FORMAT_LONGLONG_1, Channel::Word, 2);
  if (type >= brook::BR_FORMAT_SHORTFIXED_1) return from(brook::BR_FORMAT_SHORTFIXED_1, Channel::UNorm16);
  if (type >= brook::BR_FORMAT_FIXED_1) return from(brook::BR_FORMAT_FIXED_1, Channel::UNorm8);
  if (type >= brook::BR_FORMAT_SHORT_1) return from(brook::BR_FORMAT_SHORT_1, Channel::Int16);
  if (type >= brook::BR_FORMAT_USHORT_1) return from(brook::BR_FORMAT_USHORT_1, Channel::UInt16);
  if (type >= brook::BR_FORMAT_CHAR_1) return from(brook::BR_FORMAT_CHAR_1, Channel::Int8);
  if (type >= brook::BR_FORMAT_UCHAR_1) return from(brook::BR_FORMAT_UCHAR_1, Channel::UInt8);
  if (isDouble(type)) return from(brook::BR_FORMAT_DOUBLE_1, Channel::Word, 2);
  return from(brook::BR_FORMAT_FLOAT_1, Channel::Word);
}

std::size_t Field::scalarBytes() const {
  return isDouble(type) || isLong(type) ? sizeof(double) : format.channelBytes();
}

bool Field::isReal() const { return type <= brook::BR_FORMAT_FLOAT_4 || isDouble(type); }

double Field::componentOf(const std::byte* element, unsigned component) const {
  const device::ConstantSlot lanes = device::loadElement(element + hostOffset, format);
  if (isDouble(type)) return std::bit_cast<std::array<double, 2>>(lanes)[component];
  if (type >= brook::BR_FORMAT_ULONGLONG_1)
    return static_cast<double>(std::bit_cast<std::array<std::uint64_t, 2>>(lanes)[component]);
  if (isLong(type)) return static_cast<double>(std::bit_cast<std::array<std::int64_t, 2>>(lanes)[component]);
  if (isReal() || format.isNormalized()) return std::bit_cast<float>(lanes[component]);
  if (type >= brook::BR_FORMAT_UINT_1 && type <= brook::BR_FORMAT_UINT_4) return lanes[component];
  return static_cast<std::int32_t>(lanes[component]);
}

ElementType::ElementType(std::span<const brook::BRformat> formats) {
  std::size_t alignment = 1;
  for (const brook::BRformat type : formats) {
    Field& field = fields.emplace_back(Field{type, formatOf(type)});
    field.hostOffset = roundedUp(hostSize, field.scalarBytes());
    hostSize = field.hostOffset + field.format.bytes();
    alignment = std::max(alignment, field.scalarBytes());
  }
  hostSize = roundedUp(hostSize, alignment);
}

ElementType::ElementType(const brook::StreamData::ElementType& described)
    : ElementType(std::span(described.formats, described.fieldCount)) {
  hostSize = described.size;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (described.offsets != nullptr) fields[i].hostOffset = described.offsets[i];
    if (fields[i].hostOffset + fields[i].format.bytes() > hostSize)
      throw Failure(brook::BR_ERROR_DECLARATION, "field {} does not fit in an element of {} bytes", i + 1, hostSize);
  }
}

bool ElementType::hasPadding() const {
  std::size_t used = 0;
  for (const Field& field : fields) used += field.format.bytes();
  return used < hostSize;
}

bool ElementType::isAligned() const {
  return std::ranges::all_of(
      fields, [&](const Field& field) { return (field.hostOffset | hostSize) % field.format.channelBytes() == 0; });
}

ElementType ElementType::aligned() const {
  std::vector<brook::BRformat> formats(fields.size());
  std::ranges::transform(fields, formats.begin(), &Field::type);
  return ElementType(formats);
}

}  // namespace brcc::runtime
