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

/// Kernels may load a whole vector for the last elements.
inline std::size_t inWholeVectors(std::size_t bytes) {
  constexpr std::size_t vectorBytes = 16;
  return std::max((bytes + vectorBytes - 1) / vectorBytes, std::size_t{1}) * vectorBytes;
}

/// One that is to start as zeros is cleared at its first use, unless that overwrites it.
class DeviceBuffer final : public device::Buffer {
public:
  DeviceBuffer(Session& session, Memory memory, std::size_t size, bool startsAsZeros = false)
      : session_(session), memory_(std::move(memory)), size_(size), needsClearing_(startsAsZeros) {}

  /// For work that is about to be queued.
  static const Memory& memoryOf(device::Buffer& buffer) {
    auto& own = static_cast<DeviceBuffer&>(buffer);
    if (own.needsClearing_.load(std::memory_order_acquire)) own.clear();
    return own.memory_;
  }

  std::size_t size() const override { return size_; }
  std::byte* hostData() override { return nullptr; }
  std::byte* address() override { return static_cast<std::byte*>(memoryOf(*this)->handle()); }
  void forgetContents() override;
  std::exception_ptr damage() override { return session_.queue.damageTo(*memory_); }
  void forgetDamage() override { session_.queue.forgetDamageTo(*memory_); }

private:
  void clear();

  Session& session_;
  Memory memory_;
  std::size_t size_;
  std::atomic<bool> needsClearing_;
  std::mutex clearing_;
};

}  // namespace brcc::gpu
