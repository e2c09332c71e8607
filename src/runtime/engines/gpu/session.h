// A device that is in use, and its buffers.
#pragma once

#include "runtime/engines/cache/disk_cache.h"
#include "runtime/engines/gpu/queue.h"

namespace brcc::gpu {

struct Session {
  Memory allocate(std::size_t bytes) const { return std::make_shared<Allocation>(*driver, bytes); }

  /// From the cache if it is there. Throws `cache::NotCached` if it is not, and that is as far as `effort` goes.
  std::unique_ptr<DriverKernel> build(const Translation& translation, device::Effort effort) const;

  const Capabilities& capabilities;
  const cache::DiskCache& cache;
  std::unique_ptr<Driver> driver;
  Queue queue{*driver};
};

class DeviceBuffer final : public device::Buffer {
public:
  DeviceBuffer(Queue& queue, Memory memory, std::size_t size)
      : queue_(queue), memory_(std::move(memory)), size_(size) {}

  static const Memory& memoryOf(device::Buffer& buffer) { return static_cast<DeviceBuffer&>(buffer).memory_; }

  std::size_t size() const override { return size_; }
  std::byte* hostData() override { return nullptr; }
  std::byte* address() override {
    memory_->zeroBytes = 0;  // The other library may write.
    return static_cast<std::byte*>(memory_->handle());
  }
  std::exception_ptr damage() override { return queue_.damageTo(*memory_); }
  void forgetDamage() override { queue_.forgetDamageTo(*memory_); }

private:
  Queue& queue_;
  Memory memory_;
  std::size_t size_;
};

}  // namespace brcc::gpu
