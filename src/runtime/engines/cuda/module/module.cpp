#include "runtime/engines/cuda/cuda_driver.h"

void brookOpenDevices(bool /*gpusOnly*/, brcc::device::DeviceList& devices) {
  std::ranges::move(brcc::cuda::openDevices(), std::back_inserter(devices));
}
