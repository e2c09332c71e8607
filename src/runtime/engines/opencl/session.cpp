#include "runtime/engines/opencl/session.h"

#include <fmt/format.h>

#include "runtime/lift/shader.h"

namespace brcc::opencl {
namespace {

/// About how many threads a compute unit needs in flight; OpenCL has no query for it.
constexpr std::uint32_t threadsPerGpuUnit = 2048;
constexpr std::uint32_t threadsPerCpuUnit = 1024;
/// A driver for a CPU keeps a whole group's private memory on one thread's stack, which may have only 2 MiB.
constexpr std::size_t privateBytesPerCpuGroup = 1 << 20;
/// A GPU reserves private memory for every thread that it could hold: on a large one, a thousand times this.
constexpr std::size_t privateBytesPerGpuGroup = 4 << 20;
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

ProgramObject fromBinary(cl_context context, cl_device_id device, const std::string& binary, const char* options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  ProgramObject program(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr));
  if (program && clBuildProgram(program.get(), 1, &device, options, nullptr, nullptr) != CL_SUCCESS) program.reset();
  return program;
}

/// Empty if the driver gives none, which costs only a build next time.
std::string binaryOf(cl_program program) {
  std::size_t size = 0;
  if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS) return {};
  std::string binary(size, '\0');
  char* bytes = binary.data();
  if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr) != CL_SUCCESS)
    binary.clear();
  return binary;
}

}  // namespace

Capabilities::Capabilities(cl_device_id device)
    : device(device),
      driver(ask<std::string>(device, CL_DEVICE_VERSION) + " " + ask<std::string>(device, CL_DRIVER_VERSION)),
      groupSize(ask<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      groupExtents(ask<std::array<std::size_t, 3>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES)),
      localBytes(ask<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)),
      sharesHostMemory(ask<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0),
      roundsDivision(
          (ask<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
  info.engine = "opencl";
  info.hasCommandQueue = true;
  info.name = ask<std::string>(device, CL_DEVICE_NAME);
  info.isGpu = (ask<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  info.hasDoubles = ask<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  info.maxWidth = info.maxHeight = lift::maxExtent;
  info.parallelThreads =
      ask<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS) * (info.isGpu ? threadsPerGpuUnit : threadsPerCpuUnit);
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
  if (!hasNvidiaOptions) fenceOption = fenceOptionOf(device);

  dialect.hasDoubles = info.hasDoubles;
  dialect.takesPtx = dialect.ordersZeros = dialect.convertsNanToZero = hasNvidiaOptions;
  if (driver.find("PoCL") != std::string::npos || driver.find("pocl") != std::string::npos) {
    dialect.synchronisesLoops = true;
    dialect.maxInlinedInstructions = poclInlinedInstructions;
    maxCachedSourceBytes = poclCachedSourceBytes;
  }
  dialect.argumentBytes = ask<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE);
  dialect.privateBytesPerGroup = info.isGpu ? privateBytesPerGpuGroup : privateBytesPerCpuGroup;
  dialect.pixelsPerGroup = info.isGpu ? usualGroupSize : smallGroupSize;
}

Session::Session(const Capabilities& capabilities, const cache::DiskCache& cache)
    : capabilities(capabilities),
      cache(cache),
      context(create("open " + capabilities.info.name, clCreateContext, nullptr, 1, &capabilities.device, nullptr,
                     nullptr)),
      queue(context.get(), capabilities.device) {
  cache.tellIfRefused();
}

Memory Session::allocate(std::size_t bytes, cl_mem_flags flags) const {
  MemoryObject object(create("allocate a buffer", clCreateBuffer, context.get(), flags, bytes, nullptr));
  return std::make_shared<Allocation>(std::move(object));
}

ProgramObject Session::build(const std::string& source, Registers registers, bool hasFences) const {
  cl_device_id device = capabilities.device;
  std::string flags = capabilities.roundsDivision ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
  // Without an allowance, NVIDIA's compiler saves registers by waiting for each load before it starts the next.
  if (registers != Registers::Usual && capabilities.hasNvidiaOptions)
    flags += registers == Registers::All ? " -cl-nv-maxrregcount=255" : " -cl-nv-maxrregcount=64";
  if (hasFences) flags += capabilities.fenceOption;
  const char* options = flags.c_str();
  const std::string key = fmt::format("{}\n{}\n{}\n{}", capabilities.info.name, capabilities.driver, flags, source);
  if (const auto binary = cache.find(key)) {
    if (ProgramObject program = fromBinary(context.get(), device, *binary, options)) return program;
  }
  const char* text = source.c_str();
  ProgramObject program(create("build a kernel", clCreateProgramWithSource, context.get(), 1, &text, nullptr));
  const cl_int status = clBuildProgram(program.get(), 1, &device, options, nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw device::Unsupported(
        fmt::format("{} cannot build the kernel: {}", capabilities.info.name,
                    query<std::string>(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG)));
  }
  check(status, "build a kernel");
  if (!cache.isEnabled() || source.size() > capabilities.maxCachedSourceBytes) return program;
  if (const std::string binary = binaryOf(program.get()); !binary.empty()) cache.store(key, binary);
  return program;
}

}  // namespace brcc::opencl
