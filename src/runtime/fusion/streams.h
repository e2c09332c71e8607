// The buffers of a fusing device, and what they share.
#pragma once

#include "runtime/fusion/gate.h"

namespace brcc::fusion {

struct Context {
  Context(device::Device& device, Mode mode) : device(device), mode(mode) {}

  device::Device& device;
  const Mode mode;
  MemoryPool pool{device};
  Window window{device, pool, mode};  ///< Reached through a pass.
  Gate gate{window, mode};
  std::uint64_t searches = 0;  ///< For damage, under the gate's lock.
};

class StreamBuffer final : public device::Buffer {
public:
  /// Zeros.
  StreamBuffer(Context& context, std::size_t bytes);
  ~StreamBuffer() override;

  /// Null for a buffer that is the engine's own: scratch, or the program's memory. Work on those is never put off.
  static Stream* from(device::Buffer* buffer);

  std::size_t size() const override { return bytes_; }
  /// The bytes may move when the calling thread is no longer inside `Device::runTasks`.
  std::byte* hostData() override;
  void endHostAccess() override;
  device::Ticket startDeferredWork() override;
  std::exception_ptr damage() override;
  void forgetDamage() override;

private:
  Context& context_;
  std::size_t bytes_;
  std::unique_ptr<Stream> stream_ = std::make_unique<Stream>();  ///< The window may need it for longer.
  bool isOnHost_ = false;
};

enum class Use : std::uint8_t { Read, Change, Overwrite };

/// The engine's buffer behind either kind, for work that is done at once. It may leave the pass locked.
device::Buffer& memoryOf(device::Buffer& buffer, Use use, Gate::Pass& pass);

/// The engine cannot pass on the damage of a launch that it never got, so work that reads the result throws it. To be
/// called after `memoryOf`, and before its pass is unlocked.
void throwIfFailed(device::Buffer* buffer);

}  // namespace brcc::fusion
