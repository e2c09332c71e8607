#include "runtime/fusion/gate.h"

#include <utility>

namespace brcc::fusion {
namespace {

/// After threads have met, one must take the lock this many times in a row before it counts as alone.
constexpr unsigned passesAfterMeeting = 256;

}  // namespace

Window& Gate::Pass::lock() {
  if (tryLock()) return gate_.window_;
  if (device::ForkDelay::wasCutShort() || device::hasExitGivenUp())
    throw device::Error("the stream waits for a kernel of another thread, which a fork or an exit has left behind");
  gate_.mutex_.lock();
  isLocked_ = true;
  if (gate_.mode_ != Mode::Always) gate_.passesUntilAlone_ = passesAfterMeeting;
  return gate_.window_;
}

bool Gate::Pass::tryLock() {
  if (isLocked_) return true;
  if (!call_) call_.emplace();
  if (!gate_.mutex_.try_lock()) return false;
  isLocked_ = true;
  if (gate_.mode_ != Mode::Always) noteCompany();
  return true;
}

void Gate::Pass::noteCompany() const {
  const std::thread::id self = std::this_thread::get_id();
  const bool takesTurns = std::exchange(gate_.lastThread_, self) != self && hasCompany();
  if (takesTurns || gate_.passes_ != 1) {
    gate_.passesUntilAlone_ = passesAfterMeeting;
  } else if (hasCompany()) {
    --gate_.passesUntilAlone_;
  }
}

void Gate::Pass::unlock() {
  while (isLocked_) {
    gate_.forgetOrphans();
    isLocked_ = false;
    gate_.mutex_.unlock();
    // One may have come just before that, from a thread that then found the lock taken.
    if (gate_.orphans_ != nullptr) tryLock();
  }
}

bool Gate::Pass::claim(Stream& stream) const {
  if (stream.plainMemory != nullptr) stream.plainMemory = nullptr;
  return gate_.passes_ == 1 && gate_.pins_ == 0;
}

void Gate::destroy(std::unique_ptr<Stream> stream) noexcept {
  if (device::hasExitGivenUp()) return device::keepForever(stream.release());
  const device::EngineCall call;
  if (stream->plainMemory != nullptr) return window_.forgetPlain(*stream);

  Stream* orphan = stream.release();
  orphan->nextOrphan = orphans_;
  while (!orphans_.compare_exchange_weak(orphan->nextOrphan, orphan)) continue;
  Pass(*this).tryLock();
}

void Gate::forgetOrphans() {
  for (Stream* next = orphans_ != nullptr ? orphans_.exchange(nullptr) : nullptr; next != nullptr;) {
    const std::unique_ptr<Stream> orphan(std::exchange(next, next->nextOrphan));
    window_.forget(*orphan);
  }
}

}  // namespace brcc::fusion
