#include "runtime/fusion/memory_pool.h"

namespace brcc::fusion {
namespace {

/// Far less than a quarter of what a process with an engine takes anyway.
constexpr std::size_t leastAllowance = 4 << 20;

}  // namespace

Memory MemoryPool::declare(std::size_t bytes) {
  Memory memory = device_.allocate(bytes);
  const std::scoped_lock lock(mutex_);
  declared_ += bytes;
  inUse_ += bytes;
  return memory;
}

void MemoryPool::retract(std::size_t bytes, bool keepsSpare) {
  const std::scoped_lock lock(mutex_);
  declared_ -= bytes;
  if (const auto spare = spares_.find(bytes); spare != spares_.end() && !keepsSpare) {
    spares_.erase(spare);
    spare_ -= bytes;
  }
  trimFor(0);
}

Memory MemoryPool::take(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  Memory memory;
  // The one that came last is the likeliest to be in a cache.
  if (const auto [first, end] = spares_.equal_range(bytes); first != end) {
    memory = std::move(spares_.extract(std::prev(end)).mapped());
    spare_ -= bytes;
    memory->forgetDamage();
  } else {
    trimFor(bytes);
    memory = device_.allocate(bytes);
  }
  // A launch that waits in a batch may still have to read them.
  if (memory.use_count() == 1) memory->forgetContents();
  inUse_ += bytes;
  return memory;
}

void MemoryPool::give(Memory memory) noexcept {
  const std::size_t bytes = memory->size();
  const std::scoped_lock lock(mutex_);
  inUse_ -= bytes;
  try {
    spares_.emplace(bytes, std::move(memory));
  } catch (const std::bad_alloc&) {
    return;  // Then it is better freed.
  }
  spare_ += bytes;
  trimFor(0);
}

bool MemoryPool::canGive(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (spares_.contains(bytes)) return true;
  trimFor(bytes);
  return spares_.empty() || inUse_ + spare_ + bytes <= limit();
}

void MemoryPool::trim() {
  const std::scoped_lock lock(mutex_);
  trimFor(0);
}

void MemoryPool::freeSpares() {
  const std::scoped_lock lock(mutex_);
  spares_.clear();
  spare_ = 0;
}

std::size_t MemoryPool::allowance() const {
  const std::scoped_lock lock(mutex_);
  return limit() - declared_;
}

bool MemoryPool::hasRoomFor(std::size_t bytes) const {
  const std::scoped_lock lock(mutex_);
  return inUse_ + bytes <= limit();
}

std::size_t MemoryPool::limit() const { return declared_ + std::max(declared_ / 4, leastAllowance); }

/// To let go of what a batch still uses would free nothing, and its next launch would take more.
void MemoryPool::trimFor(std::size_t bytes) {
  for (auto spare = spares_.begin(); spare != spares_.end() && inUse_ + spare_ + bytes > limit();) {
    const bool isFree = spare->second.use_count() == 1;
    if (isFree) spare_ -= spare->first;
    spare = isFree ? spares_.erase(spare) : std::next(spare);
  }
}

}  // namespace brcc::fusion
