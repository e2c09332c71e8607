#include "runtime/device/fork.h"

#include <atomic>

namespace brcc::device {
namespace {

/// The list only grows.
std::atomic<ForkSafeMutex*> oldest = nullptr;

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  std::atomic<ForkSafeMutex*>* link = &oldest;
  for (ForkSafeMutex* found = nullptr; !link->compare_exchange_strong(found, this); found = nullptr)
    link = &found->next_;
  if (link == &oldest) system::onFork(lockAll, unlockAll, unlockAll);
}

void ForkSafeMutex::lockAll() {
  for (ForkSafeMutex* mutex = oldest; mutex != nullptr; mutex = mutex->next_) {
    mutex->lock();
    mutex->isHeldForFork_ = true;
  }
}

void ForkSafeMutex::unlockAll() {
  for (ForkSafeMutex* mutex = oldest; mutex != nullptr; mutex = mutex->next_)
    if (mutex->isHeldForFork_.exchange(false)) mutex->unlock();
}

}  // namespace brcc::device
