#include "runtime/engines/gpu/buffer_pool.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace brcc::gpu {
namespace {

constexpr std::size_t maxRoundedBytes = 16 << 20, keptOfEachSize = 4;
constexpr std::size_t mostRecent = 8;
/// At most this part of the device's memory stays allocated once a program has freed it.
constexpr std::size_t keptPart = 8;
/// The results of `vout` differ a little in length, so a buffer serves again if it is larger by up to this part.
constexpr std::size_t sparePart = 16;

bool isIdle(const Memory& memory) { return memory.use_count() == 1; }

}  // namespace

Memory BufferPool::take(Session& session, std::size_t bytes, Life life) {
  const std::scoped_lock lock(mutex_);
  const bool isRounded = bytes <= (life == Life::Short ? maxRoundedBytes : maxResultBytes);
  Memory memory = life == Life::Result ? takePinned(session)
                  : isRounded          ? takeRounded(session, std::bit_ceil(bytes))
                                       : takeRecent(session, bytes);
  session.queue.forgetDamageTo(*memory);
  return memory;
}

Memory BufferPool::takePinned(Session& session) {
  const auto idle = std::ranges::find_if(pinned_, isIdle);
  const Memory memory = idle != pinned_.end() ? *idle
                                              : pinned_.emplace_back(std::make_shared<Allocation>(
                                                    *session.driver, session.driver->allocatePinned(maxResultBytes)));
  memory->isPinned = true;
  session.queue.waitUntilUnused(*memory);
  std::fill_n(static_cast<std::byte*>(memory->handle()), maxResultBytes, unwritten);
  return memory;
}

Memory BufferPool::takeRounded(Session& session, std::size_t bytes) {
  std::vector<Memory>& kept = rounded_[bytes];
  if (const auto idle = std::ranges::find_if(kept, isIdle); idle != kept.end()) return *idle;
  return kept.size() < keptOfEachSize ? kept.emplace_back(session.allocate(bytes)) : session.allocate(bytes);
}

Memory BufferPool::takeRecent(Session& session, std::size_t bytes) {
  const auto fits = [&](const Sized& kept) {
    return isIdle(kept.memory) && kept.bytes >= bytes && kept.bytes - bytes <= bytes / sparePart;
  };
  if (const auto found = std::ranges::find_if(recent_, fits); found != recent_.end()) return found->memory;

  // So what is kept never adds to the most that a program takes.
  std::erase_if(recent_, [](const Sized& kept) { return isIdle(kept.memory); });
  Memory memory = recent_.emplace_back(session.allocate(bytes), bytes).memory;
  const auto keptBytes = [&] {
    return std::transform_reduce(recent_.begin(), recent_.end(), std::size_t{0}, std::plus(),
                                 std::mem_fn(&Sized::bytes));
  };
  while (recent_.size() > mostRecent || keptBytes() > session.capabilities.info.memoryBytes / keptPart)
    recent_.pop_front();
  return memory;
}

}  // namespace brcc::gpu
