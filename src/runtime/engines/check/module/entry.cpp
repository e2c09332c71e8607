#include "runtime/device/module.h"
#include "runtime/engines/check/check_device.h"

void brookOpenDevices(bool gpusOnly, brcc::device::DeviceList& devices) {
  if (!gpusOnly) devices.push_back(brcc::check::makeDevice());
}
