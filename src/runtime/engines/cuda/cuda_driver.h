// The GPU layer's driver for CUDA.
#pragma once

#include "runtime/device/module.h"

namespace brcc::cuda {

/// One for each GPU that the engine can use. Throws `device::Error`, with what is missing, if there is none.
device::DeviceList openDevices();

}  // namespace brcc::cuda
