#include "runtime/brook/calls/global_buffer.h"

#include <algorithm>

#include "runtime/brook/streams/error_log.h"
#include "runtime/brook/streams/transfer.h"
#include "runtime/device/element.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

constexpr std::size_t slotBytes = sizeof(device::ConstantSlot);

device::Format formatOf(const ScatterField& scatter) { return scatter.region.type().fields[scatter.field].format; }

std::size_t offsetIn(const ScatterField& scatter, std::size_t element) {
  return element * scatter.region.type().hostSize + scatter.region.type().fields[scatter.field].hostOffset;
}

}  // namespace

GlobalBuffer::GlobalBuffer(device::Device& device, std::span<const ScatterField> fields)
    : device_(device), fields_(fields) {
  if (fields.empty()) return;
  std::size_t count = 0;
  for (const ScatterField& scatter : fields) count = std::max(count, countOf(scatter.region.shape) * fields.size());
  if (count > maxElements) throw Failure(brook::BR_ERROR_NOT_SUPPORTED, "the scatters are too large to interleave");
  view_ = device::View::rectangle(nullptr, 0, count, 1, count, {});

  if (const auto& [region, field] = fields[0];
      fields.size() == 1 && (!device.info().hasRadeonLimits || formatOf(fields[0]).bytes() == slotBytes)) {
    view_.format = formatOf(fields[0]);
    view_.buffer = &region.storage->buffer(field);
    view_.byteOffset = region.first * view_.format.bytes();
    return;
  }
  profile::tookSlowPath(device.info().hasRadeonLimits
                            ? "scatters go through the host into 16-byte slots, as on a Radeon"
                            : "scatters go through the host into 16-byte slots, as the kernel has no general form");
  staging_ = device.allocate(count * slotBytes);
  view_.buffer = staging_.get();
  slots_.resize(count);
  for (std::size_t k = 0; k < fields.size(); ++k) {
    const device::Format format = formatOf(fields[k]);
    const Bytes elements = download(fields[k].region);
    for (std::size_t i = 0; i < countOf(fields[k].region.shape); ++i)
      slots_[i * fields.size() + k] = device::loadElement(&elements[offsetIn(fields[k], i)], format);
  }
  device.finish(device.upload(slots_.data(), *staging_, {.rowBytes = count * slotBytes}), *staging_);
}

void GlobalBuffer::writeBack() {
  if (!staging_) return;
  device_.finish(device_.download(*staging_, slots_.data(), {.rowBytes = slots_.size() * slotBytes}), *staging_);
  for (std::size_t k = 0; k < fields_.size(); ++k) {
    const device::Format format = formatOf(fields_[k]);
    const std::size_t count = countOf(fields_[k].region.shape);
    Bytes elements = download(fields_[k].region);
    for (std::size_t i = 0; i < count; ++i)
      device::storeElement(&elements[offsetIn(fields_[k], i)], format, slots_[i * fields_.size() + k]);
    upload(elements.data(), fields_[k].region);
  }
}

}  // namespace brcc::runtime
