#include "runtime/brook/owned.h"

#include <atomic>

namespace brcc::runtime {
namespace {

struct Kept {
  const void* object;
  Kept* next;
};

std::atomic<Kept*> kept = nullptr;

}  // namespace

void keepForever(const void* object) {
  auto* entry = new Kept{object, nullptr};
  entry->next = kept.exchange(entry);
}

}  // namespace brcc::runtime
