// Memory for streams and for scratch.
#pragma once

#include <mutex>

#include "runtime/device/device.h"

namespace brcc::cpu {

/// Aligned for vectors.
class HostBuffer final : public device::Buffer {
public:
  enum class Contents : std::uint8_t { Zeros, Any };

  /// Throws `device::Error` if the memory is not to be had.
  HostBuffer(std::size_t bytes, Contents contents);
  ~HostBuffer() override;
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;

  std::size_t size() const override { return size_; }
  std::byte* hostData() override;
  void forgetContents() override;

private:
  std::size_t size_;
  std::size_t allocatedBytes_ = 0;
  bool isMapped_ = false;  ///< Otherwise it comes from the heap.
  void* allocation_ = nullptr;
  std::byte* data_ = nullptr;
  /// Memory that may have been used before is cleared on first use, unless that use overwrites it.
  bool mustBeCleared_ = false;
  std::once_flag clearing_;
};

}  // namespace brcc::cpu
