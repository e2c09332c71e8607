// Keeps the commands of a kernel short on a device with a watchdog, which resets it when one takes about two seconds.
//
// How long a kernel with loops runs cannot be told in advance. So a launch is cut into slices of whole groups, each of
// which is waited for and timed, and sizes the next. Once that has shown a kernel to be brief, its launches are single
// commands again, until an argument grows to twice what was timed. One thread that runs for seconds cannot be cut.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

namespace brcc::gpu {

/// What is known of one kernel's speed. Any thread may use it.
class Pacing {
public:
  using Seconds = std::chrono::duration<double>;
  /// Far below a watchdog's limit, since the threads of the next slice may have more to do.
  static constexpr Seconds sliceTime{0.025};

  /// `fillingGroups` keep the device busy, so a slice of fewer would take no less time.
  static bool canCut(std::size_t groups, std::size_t fillingGroups) { return groups > 2 * fillingGroups; }
  /// The groups of the slice after one of `groups` that took so long.
  static std::size_t nextSlice(std::size_t groups, Seconds time, std::size_t fillingGroups);

  /// Whether a launch with these argument words is known to be about as short as a slice.
  bool isBrief(std::size_t groups, std::span<const std::uint32_t> words) const;
  /// Of a launch that was timed.
  void record(std::size_t groups, std::span<const std::uint32_t> words, Seconds time);

private:
  /// A word may be an integer or a float, and either may bound a loop.
  struct Magnitude {
    explicit Magnitude(std::uint32_t word);
    double asInteger, asFloat;
  };

  mutable std::mutex mutex_;
  std::vector<Magnitude> largestTimed_;
  Seconds perGroup_{};
};

}  // namespace brcc::gpu
