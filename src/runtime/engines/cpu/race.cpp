#include "runtime/engines/cpu/race.h"

#include <algorithm>
#include <utility>

namespace brcc::cpu {
namespace {

/// Each runner has this many heats, with a stretch of the launch between them, since a launch's parts differ.
constexpr unsigned rounds = 8;
/// In nanoseconds: long enough to measure, and to reach full speed in.
constexpr float heatLength = 60'000;
/// Heats take one part in this many of the time: at first, and at last.
constexpr float leastPatience = 4, mostPatience = 256;
/// A rival takes over if it needs no more than this share of the leader's time.
constexpr float margin = 0.95F;
/// A leader that is this much slower than when it won has other data.
constexpr float slowdown = 1.5F;
/// Further ones count as one course. To forget a course instead would start its heats again each time it came back.
constexpr std::size_t mostCourses = 32;
constexpr std::uint64_t allOtherCourses = ~0ULL;

/// One launch.
class Lap {
public:
  Lap(Track& track, std::uint64_t units, unsigned runners, Race::Standings& standings)
      : track_(track), units_(units), runners_(runners), s_(standings) {}

  void run(bool isNewCourse) {
    while (done_ != units_) {
      const float expected = s_.patience == 0 ? s_.perUnit * static_cast<float>(units_ - done_) : 0;
      if (s_.heatsLeft == 0 && s_.perUnit != 0 && s_.untilHeats <= expected) beginHeats();
      if (s_.heatsLeft != 0) {
        runHeat();
        if (s_.heatsLeft % runners_ == 0) runStretch(units_ / rounds);
      } else {
        // Until its time is known, a launch is run in growing stretches, so that a long one can change over.
        runStretch(isNewCourse ? std::min(4 * done_, units_ / rounds) + 1 : units_);
      }
    }
  }

private:
  void beginHeats() {
    track_.prepareRivals();
    s_.heatsLeft = rounds * runners_;
    s_.inHeats = 0;
    s_.total = s_.worst = {};
  }

  void runHeat() {
    const unsigned runner = --s_.heatsLeft % runners_;
    const auto wanted = static_cast<std::uint64_t>(std::min(heatLength / s_.perUnit, static_cast<float>(units_)));
    const std::uint64_t count =
        std::clamp<std::uint64_t>(std::min(wanted, units_ / rounds / runners_), 1, units_ - done_);
    const float time = track_.runAlone(runner, done_, done_ + count);
    done_ += count;
    s_.inHeats += time;
    s_.total[runner] += time / static_cast<float>(count);
    s_.worst[runner] = std::max(s_.worst[runner], time / static_cast<float>(count));
    if (runner == 0) judge();
  }

  /// A runner's worst heat may have met an interrupt or a page fault, so it is left out once there is another.
  void judge() {
    const bool isFirstRound = s_.heatsLeft == (rounds - 1) * runners_;
    const auto timeOf = [&](unsigned runner) { return s_.total[runner] - (isFirstRound ? 0 : s_.worst[runner]); };
    unsigned best = s_.leader;
    for (unsigned runner = 0; runner < runners_; ++runner)
      if (timeOf(runner) < std::min(margin * timeOf(s_.leader), timeOf(best))) best = runner;
    if (std::exchange(s_.leader, best) != best) s_.patience = 0;
    if (s_.heatsLeft != 0) return;
    s_.patience = std::clamp(4 * s_.patience, leastPatience, mostPatience);
    s_.untilHeats = s_.patience * s_.inHeats;
    s_.perUnitAtWin = 0;
  }

  void runStretch(std::uint64_t count) {
    count = std::min(count, units_ - done_);
    if (count == 0) return;
    const float time = track_.runOnAllCores(s_.leader, done_, done_ + count);
    done_ += count;
    s_.perUnit = std::max(time, 1.0F) / static_cast<float>(count);
    const bool isWhole = count == units_;
    if (isWhole && s_.perUnitAtWin == 0) s_.perUnitAtWin = s_.perUnit;
    const bool hasSlowed = isWhole && s_.perUnit > slowdown * s_.perUnitAtWin;
    s_.untilHeats -= hasSlowed ? time * std::max(s_.patience / leastPatience, 1.0F) : time;
  }

  Track& track_;
  std::uint64_t units_;
  unsigned runners_;
  Race::Standings& s_;
  std::uint64_t done_ = 0;
};

}  // namespace

unsigned Race::run(Track& track, std::uint64_t units, std::uint64_t course) {
  std::unique_lock lock(mutex_);
  if (courses_.size() >= mostCourses && !courses_.contains(course)) course = allOtherCourses;
  // Sizes that never repeat must still add up to a race.
  const Standings fresh{.leader = latest_.leader, .untilHeats = std::min(latest_.untilHeats, secondThoughts_)};
  const auto [kept, isNewCourse] = courses_.try_emplace(course, fresh);
  Standings standings = kept->second;
  lock.unlock();

  Lap(track, units, runners_, standings).run(isNewCourse);
  lock.lock();
  latest_ = kept->second = standings;
  return standings.leader;
}

}  // namespace brcc::cpu
