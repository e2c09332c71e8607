#include "runtime/engines/cpu/autotuner.h"

#include <algorithm>

namespace brcc::cpu {
namespace {

/// A phase takes this many samples of each version, with a stretch of the launch between them, since a launch's parts
/// differ.
constexpr unsigned rounds = 8;
/// In nanoseconds: long enough to measure, and to reach full speed in.
constexpr float sampleLength = 60'000;
/// Samples take one part in this many of the time: at first, and at last.
constexpr float leastBackoff = 4, mostBackoff = 256;
/// Another version takes over if it needs no more than this share of the best one's time.
constexpr float margin = 0.95F;
/// A version that is this much slower than when it was chosen has other data.
constexpr float slowdown = 1.5F;
/// Timing a shorter launch would add much to it, so one stands for the next few.
constexpr float briefLaunch = 10'000;
constexpr std::uint16_t untimedLaunches = 15;
/// Further ones count as one size. To forget a size instead would start its tuning again each time it came back.
constexpr std::size_t mostSizes = 32;
constexpr std::uint64_t allOtherSizes = ~0ULL;

/// One launch.
class TunedLaunch {
public:
  TunedLaunch(Workload& workload, std::uint64_t units, unsigned versions, Autotuner::Measurements& measurements)
      : workload_(workload), units_(units), versions_(versions), m_(measurements) {}

  void run(bool isNewSize) {
    while (done_ != units_) {
      // The first unit of a new launch meets cold code and page faults, so it says little of the rest.
      const bool isKnown = !isNewSize || done_ > 1;
      const float expected = m_.backoff == 0 && isKnown ? m_.perUnit * static_cast<float>(units_ - done_) : 0;
      if (m_.samplesLeft == 0 && m_.perUnit != 0 && m_.untilTuning <= expected) beginPhase();
      if (m_.samplesLeft != 0) {
        takeSample();
        if (m_.samplesLeft % versions_ == 0) runStretch(units_ / rounds);
      } else {
        // Until its time is known, a launch is run in growing stretches, so that a long one can change over.
        runStretch(isNewSize ? std::min(4 * done_, units_ / rounds) + 1 : units_);
      }
    }
  }

private:
  void beginPhase() {
    workload_.compileAlternatives();
    m_.samplesLeft = rounds * versions_;
    m_.inSamples = 0;
    m_.bestBeforePhase = m_.best;
    m_.total = m_.worst = {};
    // If this size does not come again to finish the phase, other sizes must soon check the choice that they inherit.
    m_.untilTuning = std::min(m_.untilTuning, leastBackoff * sampleLength * static_cast<float>(m_.samplesLeft));
  }

  /// Neighbouring rows are more alike than the parts of one row, so a sample is whole rows unless those are very long.
  std::uint64_t unitsInSample() const {
    constexpr std::uint64_t mostGrowth = 8;
    const std::uint64_t most = units_ / rounds / versions_, row = workload_.unitsInRow();
    const auto wanted = static_cast<std::uint64_t>(std::min(sampleLength / m_.perUnit, static_cast<float>(most)));
    return row <= std::min(most, mostGrowth * wanted) ? std::max(wanted / row * row, row) : wanted;
  }

  void takeSample() {
    const unsigned version = --m_.samplesLeft % versions_;
    const std::uint64_t count = std::clamp<std::uint64_t>(unitsInSample(), 1, units_ - done_);
    const float time = workload_.runAlone(version, done_, done_ + count);
    done_ += count;
    m_.inSamples += time;
    m_.total[version] += time / static_cast<float>(count);
    m_.worst[version] = std::max(m_.worst[version], time / static_cast<float>(count));
    if (version == 0) chooseBest();
  }

  /// A version's worst sample may have met an interrupt or a page fault, so it is left out once there is another.
  void chooseBest() {
    const bool isFirstRound = m_.samplesLeft == (rounds - 1) * versions_;
    const auto timeOf = [&](unsigned version) { return m_.total[version] - (isFirstRound ? 0 : m_.worst[version]); };
    unsigned best = m_.best;
    for (unsigned version = 0; version < versions_; ++version)
      if (timeOf(version) < std::min(margin * timeOf(m_.best), timeOf(best))) best = version;
    m_.best = best;
    if (m_.samplesLeft != 0) return;
    // Another version may lead for a part of each launch, which is no reason to tune again soon.
    if (best != m_.bestBeforePhase) m_.backoff = 0;
    m_.backoff = std::clamp(4 * m_.backoff, leastBackoff, mostBackoff);
    m_.untilTuning = m_.backoff * m_.inSamples;
    m_.perUnitWhenChosen = 0;
  }

  void runStretch(std::uint64_t count) {
    count = std::min(count, units_ - done_);
    if (count == 0) return;
    const float time = workload_.runOnAllCores(m_.best, done_, done_ + count);
    done_ += count;
    m_.perUnit = std::max(time, 1.0F) / static_cast<float>(count);
    const bool isWhole = count == units_;
    if (isWhole && m_.perUnitWhenChosen == 0) m_.perUnitWhenChosen = m_.perUnit;
    const bool hasSlowed = isWhole && m_.perUnit > slowdown * m_.perUnitWhenChosen;
    m_.untilTuning -= hasSlowed ? time * std::max(m_.backoff / leastBackoff, 1.0F) : time;
  }

  Workload& workload_;
  std::uint64_t units_;
  unsigned versions_;
  Autotuner::Measurements& m_;
  std::uint64_t done_ = 0;
};

}  // namespace

unsigned Autotuner::run(Workload& workload, std::uint64_t units, std::uint64_t sizeKey) {
  std::atomic<Shortcut>& kept = shortcuts_[sizeKey % shortcuts_.size()];
  Shortcut shortcut = kept.load(std::memory_order_acquire);
  if (shortcut.sizeKey == static_cast<std::uint32_t>(sizeKey) && shortcut.launches-- != 0) {
    kept.store(shortcut, std::memory_order_release);
    workload.runUntimed(shortcut.version);
    return shortcut.version;
  }
  shortcut.sizeKey = sizeKey;

  std::unique_lock lock(mutex_);
  if (bySize_.size() >= mostSizes && !bySize_.contains(sizeKey)) sizeKey = allOtherSizes;
  // Sizes that never repeat must still add up to a tuning phase.
  const Measurements fresh{.best = latest_.best, .untilTuning = std::min(latest_.untilTuning, timeBeforeTuning_)};
  const auto [known, isNewSize] = bySize_.try_emplace(sizeKey, fresh);
  Measurements measurements = known->second;
  lock.unlock();

  TunedLaunch(workload, units, versions_, measurements).run(isNewSize);
  const float time = measurements.perUnit * static_cast<float>(units);
  shortcut.version = measurements.best;
  shortcut.launches = !isNewSize && measurements.samplesLeft == 0 && time < briefLaunch ? untimedLaunches : 0;
  kept.store(shortcut, std::memory_order_release);
  measurements.untilTuning -= time * shortcut.launches;
  lock.lock();
  latest_ = known->second = measurements;
  return measurements.best;
}

}  // namespace brcc::cpu
