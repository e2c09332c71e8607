#include "runtime/cal/resource.h"

#include <algorithm>

#include "runtime/cal/result.h"

namespace brcc::cal {

Resource::Resource(std::vector<device::Device*> devices, const Layout& layout, void* callerMemory)
    : devices_(std::move(devices)), layout_(layout), host_(static_cast<std::byte*>(callerMemory)) {
  if (host_ != nullptr || std::ranges::count(devices_, devices_[0]) != std::ssize(devices_)) return;
  buffer_ = devices_[0]->allocate(layout.bytes());
  host_ = buffer_->hostData();
}

bool Resource::isVisibleTo(const device::Device& device) const { return std::ranges::count(devices_, &device) != 0; }

void* Resource::map() {
  if (isMapped_) throw Failure(CAL_RESULT_ERROR, "the resource is already mapped");
  void* contents = hostContents();
  isMapped_ = true;
  return contents;
}

void Resource::unmap() {
  if (!isMapped_) throw Failure(CAL_RESULT_ERROR, "the resource is not mapped");
  isMapped_ = false;
  publish();
}

device::Buffer* Resource::residentBuffer() const { return isMapped_ && !ownHost_.empty() ? nullptr : buffer_.get(); }

void Resource::track(device::Ticket ticket, bool writes) {
  lastTicket_ = ticket;
  if (writes) isHostCurrent_ = false;
}

std::byte* Resource::hostContents() {
  if (host_ == nullptr) {
    ownHost_.resize(layout_.bytes());
    host_ = ownHost_.data();
  }
  if (ownHost_.empty()) {
    devices_[0]->wait(lastTicket_);
  } else if (!isHostCurrent_) {
    devices_[0]->finish(devices_[0]->download(*buffer_, host_, {.rowBytes = layout_.bytes()}), *buffer_);
  }
  isHostCurrent_ = true;
  return host_;
}

void Resource::publish() {
  if (buffer_ && !ownHost_.empty())
    devices_[0]->finish(devices_[0]->upload(host_, *buffer_, {.rowBytes = layout_.bytes()}), *buffer_);
}

Use::Use(Resource& resource, device::Device& device, Kind kind) : resource_(resource), device_(device) {
  const Layout& layout = resource.layout();
  view_ = device::View::rectangle(resource.residentBuffer(), 0, layout.width, layout.height, layout.pitch,
                                  layout.format.stored);
  if (kind != Kind::Elements) {
    const device::Format format{.lanes = static_cast<std::uint8_t>(kind == Kind::Slots ? 4 : 1)};
    const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(layout.bytes() / format.bytes(), INT32_MAX));
    view_ = device::View::rectangle(view_.buffer, 0, count, 1, count, format);
  }
  const bool converts = kind == Kind::Elements && layout.format.isNormalized;
  if (view_.buffer != nullptr && !converts) return;

  std::span<const std::byte> contents(resource.hostContents(), layout.bytes());
  if (converts) {
    floats_.resize(layout.elements());
    toFloats(contents.data(), layout.format.stored, floats_);
    contents = std::as_bytes(std::span(floats_));
    view_.format = {};
  }
  staging_ = device.allocate(contents.size());
  view_.buffer = staging_.get();
  device.finish(device.upload(contents.data(), *staging_, {.rowBytes = contents.size()}), *staging_);
}

void Use::finish(device::Ticket ticket, bool writes) {
  if (!staging_) return resource_.track(ticket, writes);
  if (!writes) return;
  const Layout& layout = resource_.layout();
  if (floats_.empty()) {
    device_.finish(device_.download(*staging_, resource_.hostContents(), {.rowBytes = layout.bytes()}), *staging_);
  } else {
    device_.finish(device_.download(*staging_, floats_.data(), {.rowBytes = std::span(floats_).size_bytes()}),
                   *staging_);
    fromFloats(floats_, layout.format.stored, resource_.hostContents());
  }
  resource_.publish();
}

}  // namespace brcc::cal
