#include "runtime/engines/cpu/host_buffer.h"

#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <limits>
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

std::byte* alignedUp(void* pointer, std::size_t alignment) {
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(pointer) % alignment;
  return static_cast<std::byte*>(pointer) + (excess == 0 ? 0 : alignment - excess);
}

/// Streams that are walked together would otherwise compete for the same sets of the cache.
std::size_t nextStagger() {
  // More than most kernels have streams.
  constexpr std::size_t positions = 16;
  // Odd, so that the positions fall in different sets of any cache; and a quarter of a page, which is further than a
  // load runs ahead of a store that it could be mistaken to depend on.
  constexpr std::size_t linesApart = 17;
  static std::atomic<std::size_t> count = 0;
  const std::size_t position = count++ % positions;
  return position * linesApart * vectorAlignment;
}

/// The system takes several times as long to give fresh pages as a kernel does to fill them, and a loop that makes a
/// stream in each step would pay for that each time.
class RecentMappings {
public:
  static RecentMappings& instance() {
    static auto* const recent = new RecentMappings;
    return *recent;
  }

  /// Null if it has none of that size. It then frees the others, so what is kept never adds to a program's peak.
  void* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(kept_, bytes, &std::span<std::byte>::size);
    if (found == kept_.end()) return shrinkTo(0), nullptr;
    void* pages = found->data();
    kept_.erase(found);
    bytes_ -= bytes;
    return pages;
  }

  void give(void* pages, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    kept_.emplace(kept_.begin(), static_cast<std::byte*>(pages), bytes);
    bytes_ += bytes;
    shrinkTo(mostBytes);
  }

private:
  static constexpr std::size_t mostBytes = 64 << 20;

  /// So `give` needs no memory.
  RecentMappings() { kept_.reserve(mostBytes / hugePage + 1); }

  void shrinkTo(std::size_t bytes) {
    for (; bytes_ > bytes; kept_.pop_back()) {
      system::unmapPages(kept_.back().data(), kept_.back().size());
      bytes_ -= kept_.back().size();
    }
  }

  device::ForkSafeMutex mutex_;
  std::vector<std::span<std::byte>> kept_;  ///< The latest first.
  std::size_t bytes_ = 0;
};

}  // namespace

HostBuffer::HostBuffer(std::size_t bytes, Contents contents) : size_(bytes) {
  const bool isZeroed = contents == Contents::Zeros;
  const std::size_t stagger = bytes >= worthStaggering ? nextStagger() : 0;
  if (bytes < (isZeroed ? hugePage : reusedByHeap)) {
    const std::size_t whole = vectorAlignment + stagger + bytes;
    allocation_ = isZeroed ? std::calloc(whole, 1) : std::malloc(whole);
    if (allocation_ != nullptr) data_ = alignedUp(allocation_, vectorAlignment) + stagger;
  } else if (bytes < std::numeric_limits<std::size_t>::max() / 2) {
    mappedBytes_ = (bytes / hugePage + 3) * hugePage;
    allocation_ = RecentMappings::instance().take(mappedBytes_);
    mustBeCleared_ = allocation_ != nullptr && isZeroed;
    if (allocation_ == nullptr) allocation_ = system::mapPages(mappedBytes_);
    if (allocation_ != nullptr) {
      // Only pages that the stream fills are huge, so the slack around it is never resident.
      std::byte* start = alignedUp(allocation_, hugePage);
      system::preferHugePages(start, (stagger + bytes) / hugePage * hugePage);
      data_ = start + stagger;
    }
  }
  if (data_ == nullptr) throw device::Error(fmt::format("out of memory for {} bytes", bytes));
}

HostBuffer::~HostBuffer() {
  if (mappedBytes_ != 0) {
    RecentMappings::instance().give(allocation_, mappedBytes_);
  } else {
    std::free(allocation_);
  }
}

std::byte* HostBuffer::hostData() {
  if (mustBeCleared_) std::call_once(clearing_, [&] { std::memset(data_, 0, size_); });
  return data_;
}

}  // namespace brcc::cpu
