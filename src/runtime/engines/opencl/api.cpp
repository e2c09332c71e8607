#include "runtime/engines/opencl/api.h"

#include <fmt/format.h>

#include "runtime/device/device.h"

namespace brcc::opencl {
namespace {

std::string_view causeOf(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_OUT_OF_RESOURCES: return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    case CL_INVALID_BUFFER_SIZE: return "the buffer is too large for the device";
    case CL_INVALID_WORK_GROUP_SIZE: return "the device cannot run so large a group of this kernel";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: return "the device failed while it ran";
    default: return "the driver refused";
  }
}

}  // namespace

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  const std::string message = fmt::format("cannot {}: {} (OpenCL error {})", action, causeOf(status), status);
  if (status == CL_INVALID_WORK_GROUP_SIZE) throw device::Unsupported(message);
  throw device::Error(message);
}

}  // namespace brcc::opencl
