#include "runtime/engines/gpu/staging.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <future>
#include <vector>

#include "runtime/engines/gpu/buffer_pool.h"

namespace brcc::gpu {
namespace {

std::size_t laneCount() { return std::clamp(system::usableCores(), 2U, 8U); }

}  // namespace

std::optional<device::Ticket> Staging::downloadNow(device::Buffer& buffer, std::size_t offset, std::byte* target,
                                                   std::size_t bytes) {
  constexpr std::size_t mostBytes = 512 << 10;
  const Memory& source = DeviceBuffer::memoryOf(buffer);
  const auto readAfter = [&](const std::byte* pinned, auto work) {
    const device::Ticket ticket = session_.queue.submit({{source.get(), Use::Write}}, work);
    session_.queue.wait(ticket);
    std::memcpy(target, pinned, bytes);
    return ticket;
  };
  requireDriver();
  if (source->isPinned) {
    const auto* result = static_cast<const std::byte*>(source->handle()) + offset;
    const auto copyIfWritten = [&] {
      const volatile std::byte* changing = result;
      for (std::size_t i = 0; i < bytes; ++i) target[i] = changing[i];
      return std::find(target, target + bytes, BufferPool::unwritten) == target + bytes;
    };
    if (bytes == buffer.size() && session_.queue.pollForStores(*source, std::cref(copyIfWritten))) return 0;
    return readAfter(result, [] { return SharedEvent(); });
  }
  const std::unique_lock lock(usingSmall_, std::try_to_lock);
  if (bytes == 0 || bytes > mostBytes || !lock) return std::nullopt;
  if (small_ == nullptr) small_ = session_.driver->allocatePinned(mostBytes);
  return readAfter(small_, [=, this, from = source->handle()] {
    return session_.driver->download(from, small_, {.rowBytes = bytes, .sourceOffset = offset});
  });
}

void Staging::inPieces(std::size_t bytes, const Move& move) {
  static const std::size_t lanes = laneCount();
  if (pieces_ == nullptr) pieces_ = session_.driver->allocatePinned(lanes * pieceBytes);
  const std::size_t piece = std::min(std::bit_ceil(bytes / lanes), pieceBytes);
  std::vector<std::future<void>> running;
  for (std::size_t lane = 0; lane < lanes && lane * piece < bytes; ++lane) {
    running.push_back(std::async(std::launch::async, [&, lane] {
      for (std::size_t start = lane * piece; start < bytes; start += lanes * piece) {
        move(pieces_ + lane * pieceBytes, start, std::min(piece, bytes - start));
      }
    }));
  }
  for (std::future<void>& lane : running) lane.get();
}

void Staging::upload(const std::byte* source, Handle target, std::size_t offset, std::size_t bytes) {
  inPieces(bytes, [&](std::byte* pinned, std::size_t start, std::size_t count) {
    std::memcpy(pinned, source + start, count);
    session_.driver->upload(pinned, target, {.rowBytes = count, .targetOffset = offset + start})->wait();
  });
}

void Staging::download(Handle source, std::size_t offset, std::byte* target, std::size_t bytes) {
  inPieces(bytes, [&](std::byte* pinned, std::size_t start, std::size_t count) {
    session_.driver->download(source, pinned, {.rowBytes = count, .sourceOffset = offset + start})->wait();
    std::memcpy(target + start, pinned, count);
  });
}

}  // namespace brcc::gpu
