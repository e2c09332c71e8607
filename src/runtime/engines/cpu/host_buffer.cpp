#include "runtime/engines/cpu/host_buffer.h"

#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "core/system/system.h"
#include "runtime/device/fork.h"
#include "runtime/engines/cpu/entry.h"

namespace brcc::cpu {
namespace {

constexpr std::size_t hugePage = 2 << 20;
/// The heap hands out a smaller block again without asking the system for fresh pages.
constexpr std::size_t reusedByHeap = 31 << 20;
/// From here the heap starts each block on a page of its own.
constexpr std::size_t worthStaggering = 128 << 10;
/// More than most kernels have streams.
constexpr std::size_t staggers = 16;
/// An odd number of lines, so that the staggers fall in different sets of any cache; and a quarter of a page, which is
/// further than a load runs ahead of a store that it could be mistaken to depend on.
constexpr std::size_t staggerStep = 17 * vectorAlignment;
/// Less is cleared in about the time that it takes to note that it has been.
constexpr std::size_t worthClearingLate = 32 << 10;

std::byte* alignedUp(void* pointer, std::size_t alignment) {
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(pointer) % alignment;
  return static_cast<std::byte*>(pointer) + (excess == 0 ? 0 : alignment - excess);
}

/// Streams that are walked together would otherwise compete for the same sets of the cache.
std::size_t nextStagger() {
  static std::atomic<std::size_t> count = 0;
  return count++ % staggers * staggerStep;
}

/// The system takes several times as long to give fresh pages as a kernel does to fill them, and a loop that makes a
/// stream in each step would pay for that each time. That holds for the heap too, which soon gives pages back.
class RecentBlocks {
public:
  /// What it keeps never adds to a program's peak.
  static RecentBlocks& mapped() {
    static auto* const recent = new RecentBlocks(64 << 20, 0, system::unmapPages);
    return *recent;
  }
  static RecentBlocks& ofHeap() {
    static auto* const recent = new RecentBlocks(8 << 20, 8 << 20, [](void* block, std::size_t) { std::free(block); });
    return *recent;
  }

  /// Null if it has none of that size.
  void* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(kept_, bytes, &std::span<std::byte>::size);
    if (found == kept_.end()) return shrinkTo(mostBytesAfterMiss_), nullptr;
    void* block = found->data();
    kept_.erase(found);
    bytes_ -= bytes;
    return block;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    shrinkTo(0);
  }

  void give(void* block, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    kept_.emplace(kept_.begin(), static_cast<std::byte*>(block), bytes);
    bytes_ += bytes;
    shrinkTo(mostBytes_);
  }

private:
  using Release = void (*)(void* block, std::size_t bytes);

  RecentBlocks(std::size_t mostBytes, std::size_t mostBytesAfterMiss, Release release)
      : mostBytes_(mostBytes), mostBytesAfterMiss_(mostBytesAfterMiss), release_(release) {
    // So `give` needs no memory.
    kept_.reserve(mostBytes / worthStaggering + 1);
  }

  void shrinkTo(std::size_t bytes) {
    for (; bytes_ > bytes; kept_.pop_back()) {
      release_(kept_.back().data(), kept_.back().size());
      bytes_ -= kept_.back().size();
    }
  }

  const std::size_t mostBytes_, mostBytesAfterMiss_;
  const Release release_;
  device::ForkSafeMutex mutex_;
  std::vector<std::span<std::byte>> kept_;  ///< The latest first.
  std::size_t bytes_ = 0;
};

bool isKeptForReuse(std::size_t heapBytes) { return heapBytes >= worthStaggering && heapBytes < 2 * hugePage; }

}  // namespace

HostBuffer::HostBuffer(std::size_t bytes, Contents contents, std::size_t slack)
    : size_(bytes), isZeroed_(contents == Contents::Zeros) {
  const bool isStaggered = bytes >= worthStaggering;
  const std::size_t stagger = isStaggered ? nextStagger() : 0;
  if (bytes < (isZeroed_ ? hugePage : reusedByHeap)) {
    allocatedBytes_ = vectorAlignment + (isStaggered ? staggers * staggerStep : 0) + bytes + slack;
    if (isKeptForReuse(allocatedBytes_)) allocation_ = RecentBlocks::ofHeap().take(allocatedBytes_);
    startsLate_ = isZeroed_ && bytes >= worthClearingLate;
    if (allocation_ == nullptr)
      allocation_ = isZeroed_ && !startsLate_ ? std::calloc(allocatedBytes_, 1) : std::malloc(allocatedBytes_);
    if (allocation_ != nullptr) data_ = alignedUp(allocation_, vectorAlignment) + stagger;
  } else if (bytes < std::numeric_limits<std::size_t>::max() / 2) {
    isMapped_ = startsLate_ = true;
    allocatedBytes_ = ((bytes + slack) / hugePage + 3) * hugePage;
    allocation_ = system::mapPages(allocatedBytes_);
    if (allocation_ == nullptr) {
      RecentBlocks::mapped().clear();
      allocation_ = system::mapPages(allocatedBytes_);
    }
    if (allocation_ != nullptr) data_ = alignedUp(allocation_, hugePage) + stagger;
  }
  if (data_ == nullptr) throw device::Error(fmt::format("out of memory for {} bytes", bytes));
}

HostBuffer::~HostBuffer() {
  if (isMapped_ && !hasBegun_) {
    system::unmapPages(allocation_, allocatedBytes_);
  } else if (isMapped_ || isKeptForReuse(allocatedBytes_)) {
    (isMapped_ ? RecentBlocks::mapped() : RecentBlocks::ofHeap()).give(allocation_, allocatedBytes_);
  } else {
    std::free(allocation_);
  }
}

void HostBuffer::beginUse() {
  bool hasZeros = isMapped_;
  if (isMapped_) {
    const std::size_t stagger = data_ - alignedUp(allocation_, hugePage);
    if (void* used = RecentBlocks::mapped().take(allocatedBytes_)) {
      system::unmapPages(std::exchange(allocation_, used), allocatedBytes_);
      hasZeros = false;
    }
    data_ = alignedUp(allocation_, hugePage) + stagger;
    // Only pages that the stream fills are huge, so the slack around it is never resident.
    system::preferHugePages(data_ - stagger, (stagger + size_) / hugePage * hugePage);
  }
  if (isZeroed_ && !hasZeros) std::memset(data_, 0, size_);
  hasBegun_.store(true, std::memory_order_release);
}

std::byte* HostBuffer::hostData() {
  if (startsLate_ && !hasBegun_.load(std::memory_order_acquire)) std::call_once(beginning_, [&] { beginUse(); });
  return data_;
}

void HostBuffer::forgetContents() {
  if (startsLate_) isZeroed_.store(false, std::memory_order_relaxed);
}

}  // namespace brcc::cpu
