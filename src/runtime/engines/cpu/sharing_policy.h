// Whether a brief launch is worth sharing among cores, from what sharing has cost lately.
//
// To hand a part to another core and hear back takes a few hundred nanoseconds between cores that share a cache, and
// microseconds between chiplets or sockets. A virtual machine's cores move between the two, so this is measured all the
// time.
//
// A launch that does little with each byte takes less time than moving its streams to another core's cache would. So
// it is shared soon after one that gains by it, even if it does not itself, and none of its work is stolen.
#pragma once

#include <atomic>

#include "runtime/engines/cpu/schedule.h"

namespace brcc::cpu {

/// Times are in nanoseconds. Threads that use it at once may lose each other's updates, which costs only speed.
class SharingPolicy {
public:
  static constexpr unsigned launchesThatFollow = 8;

  Schedule scheduleFor(std::uint64_t units, float cost, float bytesInUnit, unsigned cores) {
    // Both cores also miss the lines that they have exchanged.
    constexpr float partsForDelay = 2.5F;
    // Only a shared launch measures the delay, so an old figure must fade.
    constexpr float fading = 0.9995F;
    const float delay = delay_.load(relaxed);
    const float shortestPart = std::max(Schedule::usualShortestPart, partsForDelay * delay);
    const bool gains = Schedule::of(units, cost, cores, shortestPart).parts > 1;
    const unsigned followers = gains ? launchesThatFollow + 1 : followers_.load(relaxed);
    followers_.store(std::max(followers, 1U) - 1, relaxed);
    if (followers == 0 && shortestPart > Schedule::usualShortestPart) delay_.store(fading * delay, relaxed);
    const float costOfMoving = bytesInUnit * Schedule::leastForByte;
    if (costOfMoving <= cost) return Schedule::of(units, cost, cores, shortestPart);
    Schedule schedule =
        Schedule::of(units, cost, cores, followers != 0 ? shortestPart * cost / costOfMoving : shortestPart);
    if (schedule.isBrief) schedule.chunk = units;
    return schedule;
  }

  /// A shared launch took `elapsed`, and a part of it `partTime` on average.
  void observe(float elapsed, float partTime) {
    // Longer parts differ by more than the delay, and a longer delay means that a thread was asleep.
    constexpr float longestPart = 10'000, longestDelay = 3000, weight = 1.0F / 8;
    if (partTime > longestPart) return;
    const float delay = delay_.load(relaxed);
    delay_.store(delay + weight * (std::min(elapsed - partTime, longestDelay) - delay), relaxed);
  }

private:
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;

  std::atomic<float> delay_ = 0;
  std::atomic<unsigned> followers_ = 0;
};

}  // namespace brcc::cpu
