#include "tools/brcc/heap.h"

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace brcc {

void tuneHeap() {
#ifdef __GLIBC__
  constexpr int mebibyte = 1 << 20;
  // Most runs take a millisecond or two, and growing the heap in small steps would add 5% to that.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, 128 * mebibyte);
  mallopt(M_MMAP_THRESHOLD, 32 * mebibyte);
  // Small blocks are merged as they are freed, while they are still in the cache.
  mallopt(M_MXFAST, 0);
#endif
}

}  // namespace brcc
