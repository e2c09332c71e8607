// Uses the driver's buffers again, since it takes longer to allocate one than to reduce a large stream.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "runtime/engines/gpu/session.h"

namespace brcc::gpu {

/// The queue works in order, so a buffer that nothing else refers to any more can be used again at once.
class BufferPool {
public:
  /// A buffer that lives for one call may be twice as large as it need be. A result lies in pinned memory of the host,
  /// where a kernel's few stores arrive sooner than a copy would.
  enum class Life : std::uint8_t { Any, Short, Result };

  /// Each reduction to a variable makes a stream as small as this.
  static constexpr std::size_t maxResultBytes = 256;
  /// Each byte of a result starts as this, and is stored once. So one that has changed is final.
  static constexpr std::byte unwritten{0xA7};

  /// It may hold anything.
  Memory take(Session& session, std::size_t bytes, Life life);

private:
  struct Sized {
    Memory memory;
    std::size_t bytes;
  };

  Memory takePinned(Session& session);
  Memory takeRounded(Session& session, std::size_t bytes);
  Memory takeRecent(Session& session, std::size_t bytes);

  std::mutex mutex_;
  std::vector<Memory> pinned_;
  std::map<std::size_t, std::vector<Memory>> rounded_;  ///< By size, which is a power of two.
  std::deque<Sized> recent_;                            ///< The latest others that were allocated.
};

}  // namespace brcc::gpu
