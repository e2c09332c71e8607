// A GPU that nobody asked for by name must not fail a kernel that the CPU can run.
#pragma once

#include "runtime/device/profiled_device.h"

namespace brcc::device {

/// Runs each launch that the device finds `Unsupported` on the cpu engine, over copies of its streams.
class DeviceWithFallback final : public ProfiledDevice {
public:
  explicit DeviceWithFallback(std::unique_ptr<Device> device);

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Program> load(const lift::Module& module, const Label& label) override;

private:
  DeviceInfo info_;
};

}  // namespace brcc::device
