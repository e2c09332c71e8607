// The race between a kernel's layouts, on a clock of its own.
#include "runtime/engines/cpu/race.h"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace brcc::cpu {
namespace {

class Simulation final : public Track {
public:
  /// The nanoseconds that a runner takes for a unit.
  std::function<float(unsigned runner, std::uint64_t unit)> cost;
  bool isPrepared = false;

  /// Gives the time that the launches take, and checks that they do each unit once, in order.
  double launch(Race& race, std::uint64_t units, int times = 1) {
    time_ = 0;
    for (int i = 0; i < times; ++i) {
      next_ = 0;
      race.run(*this, units, units);
      EXPECT_EQ(next_, units);
    }
    return time_;
  }

private:
  void prepareRivals() override { isPrepared = true; }
  float runOnAllCores(unsigned runner, std::uint64_t begin, std::uint64_t end) override {
    return runAlone(runner, begin, end);
  }
  float runAlone(unsigned runner, std::uint64_t begin, std::uint64_t end) override {
    EXPECT_TRUE(runner == 0 || isPrepared);
    EXPECT_EQ(begin, next_);
    EXPECT_LT(begin, end);
    float time = 0;
    for (; next_ < end; ++next_) time += cost(runner, next_);
    time_ += time;
    return time;
  }

  std::uint64_t next_ = 0;
  double time_ = 0;
};

constexpr float millisecond = 1e6F;

TEST(Race, ABriefKernelCompilesNoRival) {
  Race race(2, millisecond);
  Simulation track;
  track.cost = [](unsigned runner, std::uint64_t) { return runner == 0 ? 100 : 1; };
  track.launch(race, 100, 50);
  EXPECT_FALSE(track.isPrepared);
  track.launch(race, 100, 60);
  EXPECT_TRUE(track.isPrepared);
}

TEST(Race, ALongFirstLaunchChangesOver) {
  Race race(3, millisecond);
  Simulation track;
  track.cost = [](unsigned runner, std::uint64_t) { return std::array{20'000, 3000, 1000}[runner]; };
  EXPECT_LT(track.launch(race, 100'000), 1.1 * 1000 * 100'000);
}

TEST(Race, ASlowRivalCostsLittle) {
  for (const std::uint64_t units : {1, 3, 40, 5000}) {
    Race race(2, millisecond);
    Simulation track;
    track.cost = [](unsigned runner, std::uint64_t) { return runner == 0 ? 1000 : 30'000; };
    const int times = static_cast<int>(1'000'000 / units);
    EXPECT_LT(track.launch(race, units, times), 1.06 * 1000 * 1'000'000) << units;
  }
}

TEST(Race, OtherDataGetAnotherWinner) {
  Race race(2, millisecond);
  Simulation track;
  track.cost = [](unsigned runner, std::uint64_t) { return runner == 0 ? 500 : 1000; };
  track.launch(race, 4000, 200);
  track.cost = [](unsigned runner, std::uint64_t) { return runner == 0 ? 10'000 : 1000; };
  track.launch(race, 4000, 2);
  EXPECT_LT(track.launch(race, 4000, 20), 1.2 * 1000 * 4000 * 20);
}

TEST(Race, SizesThatTakeTurnsKeepTheirWinners) {
  Race race(2, millisecond);
  Simulation track;
  double time = 0;
  for (int i = 0; i < 200; ++i) {
    track.cost = [i](unsigned runner, std::uint64_t) { return runner == i % 2U ? 1000 : 5000; };
    time += track.launch(race, 4000 + i % 2);
  }
  EXPECT_LT(time, 1.1 * 1000 * 4000 * 200);
}

TEST(Race, ManySizesDoNotRaceForEver) {
  for (const unsigned sizes : {2, 12, 100, 3000}) {
    Race race(2, millisecond);
    Simulation track;
    track.cost = [](unsigned runner, std::uint64_t) { return runner == 0 ? 30'000 : 1000; };
    double time = 0, least = 0;
    for (unsigned i = 0; i < 3000; ++i) {
      const unsigned units = 700 + 7 * (i % sizes) / (1 + sizes / 100);
      time += track.launch(race, units);
      least += 1000.0 * units;
    }
    EXPECT_LT(time, 1.25 * least) << sizes;
  }
}

}  // namespace
}  // namespace brcc::cpu
