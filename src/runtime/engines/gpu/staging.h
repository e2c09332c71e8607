// Transfers between ordinary host memory and a device with memory of its own.
#pragma once

#include <optional>

#include "runtime/engines/gpu/session.h"

namespace brcc::gpu {

/// A device copies at full speed only from and to pinned memory, and one core cannot fill that as fast. So several
/// threads each move pieces through a pinned buffer of their own. One transfer runs at a time, to its end.
class Staging {
public:
  static constexpr std::size_t pieceBytes = 2 << 20;

  explicit Staging(Session& session) : session_(session) {}

  void upload(const std::byte* source, Handle target, std::size_t offset, std::size_t bytes);
  void download(Handle source, std::size_t offset, std::byte* target, std::size_t bytes);

  /// A driver takes many times as long to report a small read into ordinary memory. This queues one into pinned memory
  /// and waits for it, unless it is large or another thread is doing the same. A source that is pinned needs no
  /// command.
  std::optional<device::Ticket> downloadNow(device::Buffer& buffer, std::size_t offset, std::byte* target,
                                            std::size_t bytes);

private:
  using Move = std::function<void(std::byte* pinned, std::size_t start, std::size_t count)>;

  void inPieces(std::size_t bytes, const Move& move);

  Session& session_;
  std::byte *pieces_ = nullptr, *small_ = nullptr;
  std::mutex usingSmall_;
};

}  // namespace brcc::gpu
