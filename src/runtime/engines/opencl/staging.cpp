#include "runtime/engines/opencl/staging.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <future>
#include <vector>

namespace brcc::opencl {
namespace {

std::size_t laneCount() { return std::clamp(system::usableCores(), 2U, 8U); }

}  // namespace

Staging::~Staging() {
  for (const Pinned* pinned : {&pieces_, &small_}) {
    if (pinned->data != nullptr)
      clEnqueueUnmapMemObject(session_.queue.handle(), pinned->memory->handle(), pinned->data, 0, nullptr, nullptr);
  }
}

void Staging::pin(Pinned& pinned, std::size_t bytes) {
  if (pinned.data != nullptr) return;
  pinned.memory = session_.allocate(bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR);
  pinned.data = static_cast<std::byte*>(create("pin host memory", clEnqueueMapBuffer, session_.queue.handle(),
                                               pinned.memory->handle(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                               0, nullptr, nullptr));
}

std::optional<device::Ticket> Staging::downloadNow(const Memory& source, std::size_t offset, std::byte* target,
                                                   std::size_t bytes) {
  constexpr std::size_t mostBytes = 512 << 10;
  const std::unique_lock lock(usingSmall_, std::try_to_lock);
  if (bytes == 0 || bytes > mostBytes || !lock) return std::nullopt;
  requireDriver();
  pin(small_, mostBytes);
  const device::Ticket ticket = session_.queue.submit({{source, Use::Write}}, [=, this, from = source->handle()] {
    return enqueue("copy from the device", clEnqueueReadBuffer, session_.queue.handle(), from, CL_FALSE, offset, bytes,
                   small_.data);
  });
  session_.queue.wait(ticket);
  std::memcpy(target, small_.data, bytes);
  return ticket;
}

void Staging::inPieces(std::size_t bytes, const Move& move) {
  static const std::size_t lanes = laneCount();
  pin(pieces_, lanes * pieceBytes);
  const std::size_t piece = std::min(std::bit_ceil(bytes / lanes), pieceBytes);
  std::vector<std::future<void>> running;
  for (std::size_t lane = 0; lane < lanes && lane * piece < bytes; ++lane) {
    running.push_back(std::async(std::launch::async, [&, lane] {
      for (std::size_t start = lane * piece; start < bytes; start += lanes * piece) {
        move(pieces_.data + lane * pieceBytes, start, std::min(piece, bytes - start));
      }
    }));
  }
  for (std::future<void>& lane : running) lane.get();
}

void Staging::upload(const std::byte* source, cl_mem target, std::size_t offset, std::size_t bytes) {
  inPieces(bytes, [&](std::byte* pinned, std::size_t start, std::size_t count) {
    std::memcpy(pinned, source + start, count);
    waitFor(enqueue("copy to the device", clEnqueueWriteBuffer, session_.queue.handle(), target, CL_FALSE,
                    offset + start, count, pinned)
                .get());
  });
}

void Staging::download(cl_mem source, std::size_t offset, std::byte* target, std::size_t bytes) {
  inPieces(bytes, [&](std::byte* pinned, std::size_t start, std::size_t count) {
    waitFor(enqueue("copy from the device", clEnqueueReadBuffer, session_.queue.handle(), source, CL_FALSE,
                    offset + start, count, pinned)
                .get());
    std::memcpy(target + start, pinned, count);
  });
}

}  // namespace brcc::opencl
