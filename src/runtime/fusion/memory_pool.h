// The device's memory that streams have between them.
#pragma once

#include <map>

#include "runtime/device/device.h"
#include "runtime/device/fork.h"

namespace brcc::fusion {

using Memory = std::shared_ptr<device::Buffer>;

/// A stream whose contents are not stored leaves its memory here, for whichever needs some. Any thread may use it.
class MemoryPool {
public:
  explicit MemoryPool(device::Device& device) : device_(device) {}

  /// Zeros for a new stream, and the end of one.
  Memory declare(std::size_t bytes);
  void retract(std::size_t bytes, bool keepsSpare);

  /// It may hold anything.
  Memory take(std::size_t bytes);
  /// Otherwise `take` would exceed the allowance because of spares that a batch still uses.
  bool canGive(std::size_t bytes);
  void give(Memory memory) noexcept;
  /// Frees the spares that exceed the allowance, once a batch has let go of them.
  void trim();
  void freeSpares();

  /// What may be in use beyond the sizes of the program's streams.
  std::size_t allowance() const;
  /// Whether that much more can be taken within the allowance.
  bool hasRoomFor(std::size_t bytes) const;

private:
  std::size_t limit() const;
  void trimFor(std::size_t bytes);

  device::Device& device_;
  mutable device::ForkSafeMutex mutex_;
  std::multimap<std::size_t, Memory> spares_;
  std::size_t declared_ = 0, inUse_ = 0, spare_ = 0;
};

}  // namespace brcc::fusion
