// The schedule for more cores than this machine may have. Time is simulated.
#include "runtime/engines/cpu/schedule.h"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "runtime/engines/cpu/sharing_policy.h"

namespace brcc::cpu {
namespace {

struct Outcome {
  std::vector<unsigned> coreOf;  ///< By unit.
  double time = 0, work = 0;
};

/// The core that is free first takes the next chunk of its own part, or else of the next part that has one.
Outcome simulate(const Schedule& schedule, auto costOf) {
  Outcome outcome{std::vector<unsigned>(schedule.units)};
  std::vector<double> times(schedule.parts);
  std::vector<std::uint64_t> next(schedule.parts);
  for (unsigned part = 0; part < schedule.parts; ++part) next[part] = schedule.start(part);
  for (std::uint64_t left = schedule.units; left != 0;) {
    const auto core = static_cast<unsigned>(std::ranges::min_element(times) - times.begin());
    unsigned part = core;
    while (next[part] == schedule.start(part + 1)) part = (part + 1) % schedule.parts;
    for (std::uint64_t i = 0; i < schedule.chunk && next[part] != schedule.start(part + 1); ++i, --left) {
      outcome.coreOf[next[part]] = core;
      times[core] += costOf(next[part]++);
    }
  }
  outcome.time = std::ranges::max(times);
  outcome.work = std::accumulate(times.begin(), times.end(), 0.0);
  return outcome;
}

class Schedules : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(Cores, Schedules, testing::Values(4, 6, 16, 48, 64));

TEST_P(Schedules, EvenWorkKeepsEveryCoreBusy) {
  for (const std::uint64_t units : {4'001, 50'000}) {
    for (const float cost : {100.0F, 3000.0F}) {
      const Outcome outcome = simulate(Schedule::of(units, cost, GetParam()), [=](auto) { return cost; });
      EXPECT_LT(outcome.time, 1.05 * outcome.work / GetParam()) << units << " of " << cost;
    }
  }
}

TEST_P(Schedules, UnevenWorkIsEvenedOut) {
  constexpr std::uint64_t units = 40'000;
  const auto triangular = [](std::uint64_t unit) { return static_cast<double>(unit); };
  for (const float cost : {units / 2.0F, Schedule::unknownCost}) {
    const Outcome outcome = simulate(Schedule::of(units, cost, GetParam()), triangular);
    EXPECT_LT(outcome.time, 1.05 * outcome.work / GetParam());
  }
}

TEST_P(Schedules, KernelsOfDifferentCostGiveACoreTheSameRows) {
  constexpr std::uint64_t rows = 1000;
  const auto coresOfRows = [&](std::uint64_t unitsInRow, float cost) {
    const Outcome outcome = simulate(Schedule::of(rows * unitsInRow, cost, GetParam()), [=](auto) { return cost; });
    std::vector<unsigned> cores(rows);
    for (std::uint64_t row = 0; row < rows; ++row) cores[row] = outcome.coreOf[row * unitsInRow + unitsInRow / 2];
    return cores;
  };
  const std::vector<unsigned> light = coresOfRows(32, 10), heavy = coresOfRows(125, 400);
  EXPECT_GT(std::inner_product(light.begin(), light.end(), heavy.begin(), 0U, std::plus(), std::equal_to()),
            0.98 * rows);
}

TEST_P(Schedules, BriefWorkWakesFewCores) {
  EXPECT_EQ(Schedule::of(100, 10, GetParam()).parts, 1);
  EXPECT_EQ(Schedule::of(3, 1e6, GetParam()).parts, 3);
  const unsigned parts = Schedule::of(1000, 3, GetParam()).parts;
  EXPECT_TRUE(parts > 1 && parts <= 4) << parts;
}

TEST_P(Schedules, TheSerialSampleIsASmallShareOfOneCoresWork) {
  for (const std::uint64_t units : {1'000, 1'000'000})
    EXPECT_LE(Schedule::sampleOf(units, GetParam()), units / GetParam() / 8);
}

class Sharing : public testing::Test {
protected:
  /// For a launch over 300 KB that takes one core so many nanoseconds.
  unsigned partsOf(float time) { return policy.scheduleFor(100, time / 100, 3000, 2).parts; }
  void observeDelay(float delay) {
    for (int i = 0; i < 50; ++i) policy.observe(1000 + delay, 1000);
  }

  SharingPolicy policy;
};

TEST_F(Sharing, StartsWithLongerLaunchesWhereCoresLieFarApart) {
  observeDelay(1500);
  EXPECT_EQ(partsOf(3000), 1);
  EXPECT_EQ(partsOf(20'000), 2);
  observeDelay(200);
  EXPECT_EQ(partsOf(3000), 2);
}

TEST_F(Sharing, TakesABriefLaunchOnlySoonAfterALongOne) {
  EXPECT_EQ(partsOf(500), 1);
  EXPECT_EQ(partsOf(5000), 2);
  for (unsigned i = 0; i < SharingPolicy::launchesThatFollow; ++i) EXPECT_EQ(partsOf(500), 2);
  EXPECT_EQ(partsOf(500), 1);
}

TEST_F(Sharing, LetsNoCoreStealWorkThatIsQuickerThanMovingItsData) {
  const auto chunksInPart = [&](float time, float bytes) {
    const Schedule schedule = policy.scheduleFor(1000, time / 1000, bytes / 1000, 2);
    return schedule.start(1) / schedule.chunk;
  };
  EXPECT_LE(chunksInPart(200e3, 20e6), 1);
  EXPECT_GT(chunksInPart(200e3, 1e6), 2);
  EXPECT_GT(chunksInPart(20e6, 2e9), 2) << "these are in no cache";
}

TEST_F(Sharing, IsTriedAgainAfterALongDelay) {
  observeDelay(1e6);
  int launches = 0;
  while (launches < 10'000 && partsOf(3000) == 1) ++launches;
  EXPECT_TRUE(launches > 1000 && launches < 10'000) << launches;
}

}  // namespace
}  // namespace brcc::cpu
