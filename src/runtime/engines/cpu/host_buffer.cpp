#include "runtime/engines/cpu/host_buffer.h"

#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <limits>

#include "core/system/system.h"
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

}  // namespace

HostBuffer::HostBuffer(std::size_t bytes, Contents contents) : size_(bytes) {
  const bool isZeroed = contents == Contents::Zeros;
  const std::size_t stagger = bytes >= worthStaggering ? nextStagger() : 0;
  if (bytes < (isZeroed ? hugePage : reusedByHeap)) {
    const std::size_t whole = vectorAlignment + stagger + bytes;
    allocation_ = isZeroed ? std::calloc(whole, 1) : std::malloc(whole);
    if (allocation_ != nullptr) data_ = alignedUp(allocation_, vectorAlignment) + stagger;
  } else if (bytes < std::numeric_limits<std::size_t>::max() / 2) {
    mappedBytes_ = hugePage + stagger + bytes;
    allocation_ = system::mapPages(mappedBytes_);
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
    system::unmapPages(allocation_, mappedBytes_);
  } else {
    std::free(allocation_);
  }
}

}  // namespace brcc::cpu
