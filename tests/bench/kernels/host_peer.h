// A peer on the CPU, with the same kind of memory as the cpu engine has.
#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <map>

#include "bench/kernels/peer.h"

namespace bench {

class HostPeer : public Peer {
public:
  const char* gpuName() const override { return nullptr; }

  void* allocate(std::size_t bytes) override {
    constexpr std::size_t hugePage = 2 << 20;
    const std::size_t stagger = allocations_.size() * 17 * 64;
    const std::size_t whole = (stagger + bytes) / hugePage * hugePage + hugePage;
    auto* start = static_cast<char*>(std::aligned_alloc(hugePage, whole));
    madvise(start, whole, MADV_HUGEPAGE);
    allocations_[start + stagger] = start;
    return start + stagger;
  }
  void release(void* memory) override { std::free(allocations_.extract(memory).mapped()); }
  void copy(void* target, const void* source, std::size_t bytes) override { std::memcpy(target, source, bytes); }

private:
  std::map<void*, void*> allocations_;
};

}  // namespace bench
