#include "runtime/brook/calls/constant_arrays.h"

#include <cstring>
#include <utility>
#include <vector>

#include "core/system/per_thread.h"
#include "runtime/brook/streams/element_type.h"
#include "runtime/device/element.h"

namespace brcc::runtime {
namespace {

using device::ConstantSlot;

template <unsigned Lanes>
void spreadWords(const std::byte* elements, std::span<ConstantSlot> slots) {
  for (ConstantSlot& slot : slots) {
    slot = {};
    std::memcpy(slot.data(), elements, Lanes * sizeof slot[0]);
    elements += Lanes * sizeof slot[0];
  }
}

void spread(const std::byte* elements, device::Format format, std::span<ConstantSlot> slots) {
  if (format.channel == device::Channel::Word)
    return std::array{spreadWords<1>, spreadWords<2>, spreadWords<3>}[format.lanes - 1](elements, slots);
  for (std::size_t i = 0; i < slots.size(); ++i) slots[i] = device::loadElement(elements + i * format.bytes(), format);
}

/// Programs mostly pass the same table again, and comparing it is far quicker than spreading it.
class LastArray {
public:
  std::span<const ConstantSlot> slotsOf(std::span<const std::byte> bytes, device::Format format) {
    if (format == format_ && bytes.size() == bytes_.size() &&
        std::memcmp(bytes.data(), bytes_.data(), bytes.size()) == 0)
      return slots_;
    bytes_.clear();
    slots_.resize(bytes.size() / format.bytes());
    spread(bytes.data(), format, slots_);
    bytes_.assign(bytes.begin(), bytes.end());
    format_ = format;
    return slots_;
  }

private:
  device::Format format_;
  std::vector<std::byte> bytes_;
  std::vector<ConstantSlot> slots_;
};

using LastArrays = std::array<LastArray, il::limits::constantBuffers>;

}  // namespace

std::span<const ConstantSlot> slotsOf(const ConstImpl& array, std::size_t buffer) {
  const device::Format format = formatOf(array.format);
  if (format.bytes() == sizeof(ConstantSlot)) return {static_cast<const ConstantSlot*>(array.data), array.count};
  const std::span bytes(static_cast<const std::byte*>(array.data), std::size_t{array.count} * format.bytes());
  return system::ofThisThread<LastArrays>().at(buffer).slotsOf(bytes, format);
}

}  // namespace brcc::runtime
