// Memory for streams and for scratch.
#pragma once

#include <atomic>
#include <mutex>

#include "runtime/device/device.h"

namespace brcc::cpu {

/// Aligned for vectors.
class HostBuffer final : public device::Buffer {
public:
  enum class Contents : std::uint8_t { Zeros, Any };

  /// Throws `device::Error` if the memory is not to be had. `slack` more bytes follow, which may hold anything.
  HostBuffer(std::size_t bytes, Contents contents, std::size_t slack = 0);
  ~HostBuffer() override;
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;

  std::size_t size() const override { return size_; }
  std::byte* hostData() override;
  void forgetContents() override;

private:
  void beginUse();

  std::size_t size_;
  std::size_t allocatedBytes_ = 0;
  bool isMapped_ = false;  ///< Otherwise it comes from the heap.
  void* allocation_ = nullptr;
  std::byte* data_ = nullptr;
  /// A large one gets its pages and its zeros when it is first used, since fusion often gives the stream other memory
  /// before that, and a launch often overwrites it.
  bool startsLate_ = false;
  std::once_flag beginning_;
  std::atomic<bool> isZeroed_, hasBegun_ = false;
};

}  // namespace brcc::cpu
