// A library to preload, which makes every OpenCL device say that it is a GPU with memory of its own. With the variable
// FORWARD_PROGRESS it says that it is a CPU too, whose groups may wait for each other.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdlib>

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* sizeGiven) {
  static const auto real =
      reinterpret_cast<decltype(&clGetDeviceInfo)>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetDeviceInfo"));
  const cl_int status = real(device, name, size, value, sizeGiven);
  if (status != CL_SUCCESS || value == nullptr) return status;
  const cl_device_type type =
      CL_DEVICE_TYPE_GPU | (std::getenv("FORWARD_PROGRESS") != nullptr ? CL_DEVICE_TYPE_CPU : 0);
  if (name == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = type;
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY) *static_cast<cl_bool*>(value) = CL_FALSE;
  return status;
}
