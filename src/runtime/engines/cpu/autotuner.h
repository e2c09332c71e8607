// Online autotuning: chooses between compiled versions of a kernel by timing them on parts of its real launches.
//
// All versions give the same results, and each unit of a launch runs exactly once, so tuning wastes no work. The first
// version runs until the kernel has taken long enough to pay for compiling the others. A tuning phase then takes short
// samples of each, spread over the launch, and the best does the rest. Phases are repeated ever more rarely while the
// same version stays best, and soon if it slows down.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>

#include "runtime/device/fork.h"

namespace brcc::cpu {

/// One launch, as the autotuner sees it.
class Workload {
public:
  /// Compiles the versions after the first, if that has not been done.
  virtual void compileAlternatives() = 0;
  /// Both do the units of work in [begin, end), and give the nanoseconds that they took.
  virtual float runAlone(unsigned version, std::uint64_t begin, std::uint64_t end) = 0;
  virtual float runOnAllCores(unsigned version, std::uint64_t begin, std::uint64_t end) = 0;
  /// Does them all, on all cores.
  virtual void runUntimed(unsigned version) = 0;
  virtual std::uint64_t unitsInRow() const = 0;

protected:
  ~Workload() = default;
};

/// Safe to use from several threads.
class Autotuner {
public:
  static constexpr unsigned maxVersions = 4;

  /// `timeBeforeTuning` is in nanoseconds.
  Autotuner(unsigned versions, float timeBeforeTuning)
      : versions_(versions), timeBeforeTuning_(timeBeforeTuning), latest_{.untilTuning = timeBeforeTuning} {}

  /// Launches with another `sizeKey` may have another best version. Gives the best so far.
  unsigned run(Workload& workload, std::uint64_t units, std::uint64_t sizeKey);

  /// What is known of launches of one size. Times are in nanoseconds.
  struct Measurements {
    unsigned best = 0;
    unsigned bestBeforePhase = 0;
    float perUnit = 0;            ///< Of the best on all cores, lately.
    float perUnitWhenChosen = 0;  ///< The same just after the last phase.
    float untilTuning = 0;        ///< The running time that is left before the next phase.
    float backoff = 0;            ///< That time, as a multiple of what the last phase took; 0 before the first.
    unsigned samplesLeft = 0;
    float inSamples = 0;
    std::array<float, maxVersions> total{}, worst{};  ///< Of each version's times for a unit.
  };

private:
  /// Lets the next few launches of a size run without a lock or a clock.
  struct Shortcut {
    std::uint32_t sizeKey;
    std::uint16_t version, launches;
  };

  unsigned versions_;
  float timeBeforeTuning_;
  std::array<std::atomic<Shortcut>, 17> shortcuts_{};  ///< By size, modulo their number.
  device::ForkSafeMutex mutex_;
  std::map<std::uint64_t, Measurements> bySize_;
  Measurements latest_;
};

}  // namespace brcc::cpu
