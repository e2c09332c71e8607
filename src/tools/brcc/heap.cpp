#include "tools/brcc/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace brcc {

void tuneHeap() {
  constexpr int mebibyte = 1 << 20;
  constexpr int growth = 128 * mebibyte;
  // Most runs take a millisecond or two, of which growing the heap in small steps would be much.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, growth);
  mallopt(M_MMAP_THRESHOLD, 32 * mebibyte);
  // Small blocks are merged as they are freed, while they are still in the cache.
  mallopt(M_MXFAST, 0);

  // A long kernel gains from huge pages, and a short one would only pay for clearing them, so they begin further on.
  constexpr int hugePage = 2 * mebibyte;
  void* volatile firstStep = std::malloc(mebibyte);
  std::free(firstStep);
  char* const end = static_cast<char*>(sbrk(0));
  char* const start = end - reinterpret_cast<std::uintptr_t>(end) % hugePage - (growth - 3 * hugePage);
  madvise(start, end - start, MADV_HUGEPAGE);
}

}  // namespace brcc
