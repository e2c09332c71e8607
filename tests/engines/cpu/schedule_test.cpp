// The schedule for more cores than this machine may have. Time is simulated.
#include "runtime/engines/cpu/schedule.h"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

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

}  // namespace
}  // namespace brcc::cpu
