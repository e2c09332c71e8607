// Chooses between compiled forms of a kernel, which give the same results, by timing them on parts of its launches.
#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "runtime/device/fork.h"

namespace brcc::cpu {

/// One launch, as a race sees it.
class Track {
public:
  /// Compiles the runners after the first, if that has not been done.
  virtual void prepareRivals() = 0;
  /// Both do the units of work in [begin, end), and give the nanoseconds that they took.
  virtual float runAlone(unsigned runner, std::uint64_t begin, std::uint64_t end) = 0;
  virtual float runOnAllCores(unsigned runner, std::uint64_t begin, std::uint64_t end) = 0;

protected:
  ~Track() = default;
};

/// The first runner leads until the kernel has shown that it takes long enough to try the others. Then each runs short
/// heats, spread over the launch, and the best does the rest. Heats are repeated ever more rarely while it keeps
/// winning, and soon if it slows down. Safe to use from several threads.
class Race {
public:
  static constexpr unsigned maxRunners = 4;

  /// `secondThoughts` is in nanoseconds.
  Race(unsigned runners, float secondThoughts)
      : runners_(runners), secondThoughts_(secondThoughts), latest_{.untilHeats = secondThoughts} {}

  /// Launches with another `course`, which tells their sizes apart, may have another winner. Gives the leader.
  unsigned run(Track& track, std::uint64_t units, std::uint64_t course);

  /// What is known of one course. Times are in nanoseconds.
  struct Standings {
    unsigned leader = 0;
    float perUnit = 0;       ///< Of the leader on all cores, lately.
    float perUnitAtWin = 0;  ///< The same just after it won.
    float untilHeats = 0;    ///< The running time that is left before the next ones.
    float patience = 0;      ///< That time, as a multiple of what the last heats took; 0 before the first.
    unsigned heatsLeft = 0;
    float inHeats = 0;
    std::array<float, maxRunners> total{}, worst{};  ///< Of each runner's times for a unit.
  };

private:
  unsigned runners_;
  float secondThoughts_;
  device::ForkSafeMutex mutex_;
  std::map<std::uint64_t, Standings> courses_;
  Standings latest_;
};

}  // namespace brcc::cpu
