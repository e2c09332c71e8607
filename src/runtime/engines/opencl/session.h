// One OpenCL device: what it can do, and the objects that work on it needs.
#pragma once

#include "runtime/engines/cache/disk_cache.h"
#include "runtime/engines/opencl/queue.h"
#include "runtime/engines/opencl/source/translate.h"

namespace brcc::opencl {

struct Capabilities {
  /// Asks the driver.
  explicit Capabilities(cl_device_id device);

  cl_device_id device;
  device::DeviceInfo info;
  std::string driver;
  Dialect dialect;
  std::size_t groupSize;
  std::array<std::size_t, 3> groupExtents;
  std::size_t localBytes;
  bool sharesHostMemory;
  bool roundsDivision;  ///< Whether it can round the quotients and roots of floats correctly.
  bool hasNvidiaOptions = false;
  /// The system resets the device if one command runs for a few seconds, as it does with a GPU that drives a display.
  bool hasWatchdog = false;
  /// The option for a version of OpenCL C that has fences for the whole device, if it has one.
  std::string fenceOption;
  std::size_t maxCachedSourceBytes = SIZE_MAX;
};

struct Session {
  Session(const Capabilities& capabilities, const cache::DiskCache& cache);

  Memory allocate(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) const;

  /// From the cache if it is there. Throws `device::Unsupported` with the driver's log if it does not build.
  ProgramObject build(const std::string& source, Registers registers = Registers::Usual, bool hasFences = false) const;

  const Capabilities& capabilities;
  const cache::DiskCache& cache;
  Context context;
  Queue queue;
};

class DeviceBuffer final : public device::Buffer {
public:
  DeviceBuffer(Queue& queue, Memory memory, std::size_t size)
      : queue_(queue), memory_(std::move(memory)), size_(size) {}

  static const Memory& memoryOf(device::Buffer& buffer) { return static_cast<DeviceBuffer&>(buffer).memory_; }

  std::size_t size() const override { return size_; }
  std::byte* hostData() override { return nullptr; }
  std::exception_ptr damage() override { return queue_.damageTo(*memory_); }
  void forgetDamage() override { queue_.forgetDamageTo(*memory_); }

private:
  Queue& queue_;
  Memory memory_;
  std::size_t size_;
};

}  // namespace brcc::opencl
