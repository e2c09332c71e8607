// The buffers of a fusing device, and what they share.
#pragma once

#include "runtime/fusion/gate.h"
#include "runtime/fusion/window.h"

namespace brcc::fusion {

struct Context {
  Context(device::Device& device, Mode mode);

  device::Device& device;
  const Mode mode;
  MemoryPool pool;
  Window window;
  Gate gate;
};

class StreamBuffer final : public device::Buffer, public Stream {
public:
  /// Zeros.
  StreamBuffer(Context& context, std::size_t bytes);
  ~StreamBuffer() override;

  /// Null for a buffer that is the engine's own: scratch, or the program's memory. Work on those is never put off.
  static StreamBuffer* from(device::Buffer* buffer);

  std::size_t size() const override { return bytes_; }
  std::byte* hostData() override;
  device::Ticket startDeferredWork() override;
  std::exception_ptr damage() override;
  void forgetDamage() override;

private:
  Context& context_;
  std::size_t bytes_;
  bool isOnHost_ = false;
};

enum class Use : std::uint8_t { Read, Change, Overwrite };

/// The engine's buffer behind either kind, for work that is done at once.
device::Buffer& memoryOf(device::Buffer& buffer, Use use, Context& context, const Gate::Pass& pass);

/// The engine cannot pass on the damage of a launch that it never got, so work that reads the result throws it.
void throwIfFailed(device::Buffer* buffer);

}  // namespace brcc::fusion
