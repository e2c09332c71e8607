// Tells the profile of a device's launches, compilations and transfers, and passes its reports on to the user.
#pragma once

#include "runtime/device/guarded_device.h"

namespace brcc::device {

/// While the profile is on, it waits for each operation, so that the times are the device's.
class ProfiledDevice : public GuardedDevice {
public:
  using GuardedDevice::GuardedDevice;

  std::unique_ptr<Program> load(const lift::Module& module, const Label& label) override;
  Ticket upload(const void* source, Buffer& target, const Transfer& transfer) override;
  Ticket download(Buffer& source, void* target, const Transfer& transfer) override;
  Ticket copy(Buffer& source, Buffer& target, const Transfer& transfer) override;
};

}  // namespace brcc::device
