// The opencl engine on devices that this machine does not have.
#pragma once

#include "runtime/engines/opencl/opencl_driver.h"

namespace brcc::test {

/// The first OpenCL device, taken for one with other limits.
template <class Change>
std::unique_ptr<device::Device> openclWith(Change change) {
  opencl::Capabilities capabilities = opencl::findDevices(false).at(0);
  change(capabilities);
  return opencl::openDevice(capabilities, {{}, ""});
}

}  // namespace brcc::test
