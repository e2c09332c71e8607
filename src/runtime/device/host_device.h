// The memory side of a device that keeps its buffers on the host and finishes all work at once.
#pragma once

#include "runtime/device/device.h"

namespace brcc::device {

class HostDevice : public Device {
public:
  /// The memory sizes of `info` are filled in.
  explicit HostDevice(DeviceInfo info);

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Buffer> allocate(std::size_t bytes) override;
  Ticket upload(const void* source, Buffer& target, const Transfer& transfer) override;
  Ticket download(Buffer& source, void* target, const Transfer& transfer) override;
  Ticket copy(Buffer& source, Buffer& target, const Transfer& transfer) override;
  bool isFinished(Ticket) override { return true; }
  void wait(Ticket) override {}

private:
  DeviceInfo info_;
};

}  // namespace brcc::device
