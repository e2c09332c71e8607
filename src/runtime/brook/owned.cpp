#include "runtime/brook/owned.h"

#include <atomic>
#include <cstdlib>

namespace brcc::runtime {
namespace {

struct Kept {
  const void* object;
  Kept* next;
};

std::atomic<bool> exiting = false;
std::atomic<Kept*> kept = nullptr;

}  // namespace

void watchForExit() {
  std::atexit([] { exiting = true; });
}

bool isExiting() { return exiting; }

void keepForever(const void* object) {
  auto* entry = new Kept{object, nullptr};
  entry->next = kept.exchange(entry);
}

}  // namespace brcc::runtime
