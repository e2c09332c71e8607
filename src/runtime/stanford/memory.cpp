#include <algorithm>
#include <cstdint>
#include <cstring>

#include "brook/stanford/System.h"
#include "core/system/system.h"

void* brmalloc(std::size_t size) { return brrealloc(nullptr, size); }

void* brcalloc(std::size_t count, std::size_t size) {
  void* memory = size == 0 || count <= SIZE_MAX / size ? brmalloc(count * size) : nullptr;
  return memory != nullptr ? std::memset(memory, 0, count * size) : nullptr;
}

void* brrealloc(void* memory, std::size_t size) {
  constexpr std::size_t alignment = 32;
  return brcc::system::reallocateAligned(memory, std::max<std::size_t>(size, 1), alignment);
}

void brfree(void* memory) { brcc::system::freeAligned(memory); }
