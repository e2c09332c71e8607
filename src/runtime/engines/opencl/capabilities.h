// The devices of the OpenCL drivers that are installed, and what each can do.
#pragma once

#include "runtime/engines/gpu/driver.h"
#include "runtime/engines/opencl/api.h"

namespace brcc::opencl {

struct Capabilities : gpu::Capabilities {
  /// Asks the driver.
  explicit Capabilities(cl_device_id device);

  cl_device_id device;
  bool roundsDivision;  ///< Whether it can round the quotients and roots of floats correctly.
  bool hasNvidiaOptions = false;
  bool startsWithoutFlush = false;  ///< Then a flush only adds a fifth to the cost of a launch.
  /// The option for a version of OpenCL C that has fences for the whole device, if it has one.
  std::string fenceOption;
};

/// GPUs first. Devices that cannot build OpenCL C 1.2, or differ from the host in byte order, are left out.
std::vector<Capabilities> findDevices(bool gpusOnly);

}  // namespace brcc::opencl
