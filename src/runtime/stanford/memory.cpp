// Blocks come from malloc's own heap, since programs also hand them to free().
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "brook/stanford/System.h"

namespace {

constexpr std::size_t alignment = 32;

}  // namespace

void* brmalloc(std::size_t size) {
  const std::size_t blocks = size / alignment + 1;
  return blocks <= SIZE_MAX / alignment ? std::aligned_alloc(alignment, blocks * alignment) : nullptr;
}

void* brcalloc(std::size_t count, std::size_t size) {
  void* memory = size == 0 || count <= SIZE_MAX / size ? brmalloc(count * size) : nullptr;
  return memory != nullptr ? std::memset(memory, 0, count * size) : nullptr;
}

void* brrealloc(void* memory, std::size_t size) {
  // Only realloc knows the old size. The new block comes first, so that a failure leaves the old one.
  void* aligned = brmalloc(size);
  void* resized = aligned != nullptr ? std::realloc(memory, size + 1) : nullptr;
  if (resized == nullptr || reinterpret_cast<std::uintptr_t>(resized) % alignment == 0) {
    std::free(aligned);
    return resized;
  }
  std::memcpy(aligned, resized, size);
  std::free(resized);
  return aligned;
}

void brfree(void* memory) { std::free(memory); }
