#include "runtime/device/host_device.h"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "core/system/system.h"

namespace brcc::device {
namespace {

class HostBuffer final : public Buffer {
public:
  explicit HostBuffer(std::size_t bytes) : size_(bytes), data_(std::calloc(bytes, 1), std::free) {}
  std::size_t size() const override { return size_; }
  std::byte* hostData() override { return static_cast<std::byte*>(data_.get()); }

private:
  std::size_t size_;
  std::unique_ptr<void, void (*)(void*)> data_;
};

Ticket copyRows(const void* source, void* target, const Transfer& transfer) {
  const std::byte* from = static_cast<const std::byte*>(source) + transfer.sourceOffset;
  std::byte* to = static_cast<std::byte*>(target) + transfer.targetOffset;
  for (std::size_t row = 0; row < transfer.rows; ++row)
    std::memmove(to + row * transfer.targetPitch, from + row * transfer.sourcePitch, transfer.rowBytes);
  return 0;
}

}  // namespace

HostDevice::HostDevice(DeviceInfo info) : info_(std::move(info)) {
  info_.memoryBytes = info_.maxBufferBytes = system::physicalMemoryBytes();
}

std::unique_ptr<Buffer> HostDevice::allocate(std::size_t bytes) {
  if (bytes <= info_.maxBufferBytes) {
    auto buffer = std::make_unique<HostBuffer>(bytes);
    if (buffer->hostData() != nullptr) return buffer;
  }
  throw Error(fmt::format("there is not enough memory for {} bytes", bytes));
}

Ticket HostDevice::upload(const void* source, Buffer& target, const Transfer& transfer) {
  return copyRows(source, target.hostData(), transfer);
}

Ticket HostDevice::download(Buffer& source, void* target, const Transfer& transfer) {
  return copyRows(source.hostData(), target, transfer);
}

Ticket HostDevice::copy(Buffer& source, Buffer& target, const Transfer& transfer) {
  return copyRows(source.hostData(), target.hostData(), transfer);
}

}  // namespace brcc::device
