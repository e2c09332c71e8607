// Large transfers between ordinary host memory and a device with memory of its own.
#pragma once

#include "runtime/engines/opencl/session.h"

namespace brcc::opencl {

/// A device copies at full speed only from and to pinned memory, and one core cannot fill that as fast. So several
/// threads each move pieces through a pinned buffer of their own. One transfer runs at a time, to its end.
class Staging {
public:
  static constexpr std::size_t pieceBytes = 2 << 20;

  explicit Staging(Session& session) : session_(session) {}
  ~Staging();

  void upload(const std::byte* source, cl_mem target, std::size_t offset, std::size_t bytes);
  void download(cl_mem source, std::size_t offset, std::byte* target, std::size_t bytes);

private:
  using Move = std::function<void(std::byte* pinned, std::size_t start, std::size_t count)>;

  void inPieces(std::size_t bytes, const Move& move);

  Session& session_;
  Memory memory_;
  std::byte* pinned_ = nullptr;
};

}  // namespace brcc::opencl
