#include "runtime/engines/check/races.h"

namespace brcc::check {

bool Clock::areInLockstep(std::uint32_t first, std::uint32_t second) const {
  const auto wavefrontOf = [&](std::uint32_t thread) { return thread % threadsPerGroup_ / il::radeon::wavefront; };
  return hasLockstep_ && areInOneGroup(first, second) && wavefrontOf(first) == wavefrontOf(second);
}

bool Clock::isOrdered(Stamp earlier, std::uint32_t thread) const {
  if (earlier.time == 0 || earlier.thread == thread) return true;
  if (earlier.time < lastBarrier_ && areInOneGroup(earlier.thread, thread)) return true;
  return earlier.time < now_ && areInLockstep(earlier.thread, thread);
}

std::optional<Rival> AccessHistory::read(const Clock& clock, std::uint32_t thread, unsigned lanes) {
  // A read that is not ordered before this one stays, since a write by this thread would race with it.
  const unsigned place = clock.isOrdered(reads_[0], thread) ? 0 : 1;
  readLanes_[place] = (reads_[place].thread == thread ? readLanes_[place] : 0) | lanes;
  reads_[place] = clock.stamp(thread);
  if ((changedLanes_ & lanes) == 0 || clock.isOrdered(write_, thread)) return std::nullopt;
  return Rival{write_.thread, true};
}

std::optional<Rival> AccessHistory::write(const Clock& clock, std::uint32_t thread, unsigned lanes, unsigned changed,
                                          bool isAtomic) {
  std::optional<Rival> rival;
  for (unsigned place = 0; place < reads_.size() && !rival; ++place) {
    if ((readLanes_[place] & changed) != 0 && !clock.isOrdered(reads_[place], thread))
      rival = {reads_[place].thread, false};
  }
  if ((writtenLanes_ & changed) != 0 && !(isAtomic && wasAtomic_) && !clock.isOrdered(write_, thread))
    rival = {write_.thread, true};

  // An atomic that changes nothing must not hide one that did.
  if (isAtomic && wasAtomic_ && changed == 0) return rival;
  const bool isSameThread = isWritten() && write_.thread == thread;
  writtenLanes_ = (isSameThread ? writtenLanes_ : 0) | lanes;
  changedLanes_ = (isSameThread && write_.time == clock.stamp(thread).time ? changedLanes_ : 0) | changed;
  write_ = clock.stamp(thread);
  wasAtomic_ = isAtomic;
  return rival;
}

}  // namespace brcc::check
