#include "runtime/device/module.h"

#include "runtime/engines/opencl/opencl_driver.h"

void brookOpenDevices(bool gpusOnly, brcc::device::DeviceList& devices) {
  using namespace brcc;
  const std::vector<opencl::Capabilities> found = opencl::findDevices(gpusOnly);
  if (found.empty() && !gpusOnly)
    throw device::Error("no OpenCL driver offers a device with OpenCL 1.2 and a compiler");
  for (const opencl::Capabilities& device : found)
    devices.push_back(opencl::openDevice(device, cache::DiskCache::forEngine("opencl")));
}
