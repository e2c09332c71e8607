#include "runtime/owned.h"

#include <atomic>
#include <cstdlib>

namespace brcc::runtime {
namespace {

struct Kept {
  const void* object;
  Kept* next;
};

std::atomic<bool> isExiting = false;
std::atomic<Kept*> kept = nullptr;  // Shows leak checkers that the objects are kept on purpose.

}  // namespace

bool keepAtExit(const void* object) {
  if (!isExiting.load(std::memory_order_relaxed)) return false;
  auto* entry = new Kept{object, nullptr};
  entry->next = kept.exchange(entry);
  return true;
}

void watchForExit() {
  std::atexit([] { isExiting = true; });
}

}  // namespace brcc::runtime
