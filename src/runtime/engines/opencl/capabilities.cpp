#include "runtime/engines/opencl/capabilities.h"

#include <algorithm>

namespace brcc::opencl {
namespace {

/// As `gpu::threadsPerGpuUnit`; OpenCL has no query for either.
constexpr std::uint32_t threadsPerCpuUnit = 1024;
/// A driver for a CPU keeps a whole group's private memory on one thread's stack, which may have only 2 MiB.
constexpr std::size_t privateBytesPerCpuGroup = 1 << 20;
/// PoCL takes a second or more for a larger kernel, and seldom runs its work-items as vectors.
constexpr std::size_t poclInlinedInstructions = 500;
/// Asked for a binary, PoCL compiles the kernel a second time. It has a cache of its own, which is some 30 ms slower.
constexpr std::size_t poclCachedSourceBytes = 16 << 10;

template <class T>
T ask(cl_device_id device, cl_device_info what) {
  return query<T>(clGetDeviceInfo, device, what);
}

/// Every OpenCL C 2.0 has them. A device of 3.0 may name 1.2 as its language, and tells of them by macros.
std::string fenceOptionOf(cl_device_id device) {
  if (ask<std::string>(device, CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 2.")) return " -cl-std=CL2.0";
  return ask<std::string>(device, CL_DEVICE_VERSION).starts_with("OpenCL 3.") ? " -cl-std=CL3.0" : "";
}

/// `list` says that there is none with the status `none`.
template <class Handle, class List>
std::vector<Handle> listed(List list, cl_int none) {
  constexpr std::string_view action = "list the OpenCL devices";
  cl_uint count = 0;
  if (const cl_int status = list(0, nullptr, &count); status != none) check(status, action);
  std::vector<Handle> handles(count);
  if (count != 0) check(list(count, handles.data(), nullptr), action);
  return handles;
}

bool isUsable(cl_device_id device) {
  const auto has = [&](cl_device_info what) { return query<cl_bool>(clGetDeviceInfo, device, what) != 0; };
  return has(CL_DEVICE_AVAILABLE) && has(CL_DEVICE_COMPILER_AVAILABLE) && has(CL_DEVICE_ENDIAN_LITTLE) &&
         query<std::string>(clGetDeviceInfo, device, CL_DEVICE_VERSION) >= "OpenCL 1.2";
}

}  // namespace

Capabilities::Capabilities(cl_device_id device)
    : device(device),
      roundsDivision(
          (ask<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
  driver = ask<std::string>(device, CL_DEVICE_VERSION) + " " + ask<std::string>(device, CL_DRIVER_VERSION);
  groupSize = ask<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  groupExtents = ask<std::array<std::size_t, 3>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  localBytes = ask<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  sharesHostMemory = ask<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  info.engine = "opencl";
  info.name = ask<std::string>(device, CL_DEVICE_NAME);
  info.isGpu = (ask<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  info.hasDoubles = ask<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  info.parallelThreads =
      ask<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS) * (info.isGpu ? gpu::threadsPerGpuUnit : threadsPerCpuUnit);
  info.maxBufferBytes = ask<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.memoryBytes = ask<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);

  // The vendor's id names the hardware, which Mesa and PoCL drive too. Its own driver is known by its extensions.
  const auto has = [extensions = ask<std::string>(device, CL_DEVICE_EXTENSIONS)](std::string_view name) {
    return extensions.find(name) != std::string::npos;
  };
  hasNvidiaOptions = has("cl_nv_compiler_options");
  // AMD's gives the size that any kernel may have, but runs up to a side's limit for a kernel that requires its size.
  if (info.isGpu && has("cl_amd_device_attribute_query")) groupSize = std::max(groupSize, groupExtents[0]);
  // Only NVIDIA's says whether there is one.
  hasWatchdog = info.isGpu && (!hasNvidiaOptions || ask<cl_bool>(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != 0);
  // The GPUs of Apple and Arm can starve a group, and those of AMD and Intel have not been tried.
  info.hasForwardProgress = hasNvidiaOptions || (ask<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
#ifdef __linux__
  startsWithoutFlush = hasNvidiaOptions;
#endif
  if (!hasNvidiaOptions) fenceOption = fenceOptionOf(device);

  dialect.takesPtx = dialect.ordersZeros = dialect.convertsNanToZero = hasNvidiaOptions;
  if (driver.find("PoCL") != std::string::npos || driver.find("pocl") != std::string::npos) {
    dialect.synchronisesLoops = true;
    dialect.maxInlinedInstructions = poclInlinedInstructions;
    maxCachedSourceBytes = poclCachedSourceBytes;
  }
  dialect.argumentBytes = ask<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE);
  dialect.privateBytesPerGroup = info.isGpu ? gpu::privateBytesPerGpuGroup : privateBytesPerCpuGroup;
  dialect.pixelsPerGroup = info.isGpu ? gpu::usualGroupSize : gpu::smallGroupSize;
}

std::vector<Capabilities> findDevices(bool gpusOnly) {
  gpu::requireDriver();
  std::vector<Capabilities> found;
  std::exception_ptr failure;
  for (cl_platform_id platform : listed<cl_platform_id>(clGetPlatformIDs, CL_PLATFORM_NOT_FOUND_KHR)) {
    const auto list = [&](cl_uint room, cl_device_id* devices, cl_uint* count) {
      return clGetDeviceIDs(platform, gpusOnly ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL, room, devices, count);
    };
    // One broken driver does not hide the devices of the others.
    try {
      for (cl_device_id device : listed<cl_device_id>(list, CL_DEVICE_NOT_FOUND)) {
        if (isUsable(device)) found.emplace_back(device);
      }
    } catch (const device::Error&) {
      failure = std::current_exception();
    }
  }
  if (found.empty() && failure) std::rethrow_exception(failure);
  // A card with memory of its own is faster than the GPU inside a processor.
  std::ranges::stable_sort(
      found, {}, [](const Capabilities& device) { return std::pair(!device.info.isGpu, device.sharesHostMemory); });
  return found;
}

}  // namespace brcc::opencl
