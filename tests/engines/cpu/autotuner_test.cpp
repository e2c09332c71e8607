// The choice between a kernel's versions, on a clock of its own.
#include "runtime/engines/cpu/autotuner.h"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace brcc::cpu {
namespace {

class Simulation final : public Workload {
public:
  /// The nanoseconds that a version takes for a unit.
  std::function<float(unsigned version, std::uint64_t unit)> cost;
  bool isPrepared = false;
  int untimedLaunches = 0;
  std::uint64_t row = 1;

  /// Gives the time that the launches take, and checks that they do each unit once, in order.
  double launch(Autotuner& tuner, std::uint64_t units, int times = 1) {
    time_ = 0;
    units_ = units;
    for (int i = 0; i < times; ++i) {
      next_ = 0;
      tuner.run(*this, units, units);
      EXPECT_EQ(next_, units);
    }
    return time_;
  }

private:
  void compileAlternatives() override { isPrepared = true; }
  std::uint64_t unitsInRow() const override { return row; }
  void runUntimed(unsigned version) override {
    ++untimedLaunches;
    runAlone(version, 0, units_);
  }
  float runOnAllCores(unsigned version, std::uint64_t begin, std::uint64_t end) override {
    return runAlone(version, begin, end);
  }
  float runAlone(unsigned version, std::uint64_t begin, std::uint64_t end) override {
    EXPECT_TRUE(version == 0 || isPrepared);
    EXPECT_EQ(begin, next_);
    EXPECT_LT(begin, end);
    float time = 0;
    for (; next_ < end; ++next_) time += cost(version, next_);
    time_ += time;
    return time;
  }

  std::uint64_t units_ = 0, next_ = 0;
  double time_ = 0;
};

constexpr float millisecond = 1e6F;

TEST(Autotuner, ABriefKernelCompilesNoAlternative) {
  Autotuner tuner(2, millisecond);
  Simulation workload;
  workload.cost = [](unsigned version, std::uint64_t) { return version == 0 ? 100 : 1; };
  workload.launch(tuner, 100, 50);
  EXPECT_FALSE(workload.isPrepared);
  workload.launch(tuner, 100, 60);
  EXPECT_TRUE(workload.isPrepared);
}

TEST(Autotuner, BriefLaunchesAreSeldomTimedAndStillTuned) {
  Autotuner tuner(2, 1e6F);
  Simulation simulation;
  simulation.cost = [](unsigned version, std::uint64_t) { return version == 0 ? 50.0F : 10.0F; };
  simulation.launch(tuner, 100, 1000);
  EXPECT_GT(simulation.untimedLaunches, 800);
  EXPECT_LT(simulation.launch(tuner, 100, 1000), 1.2 * 10 * 100 * 1000);
}

TEST(Autotuner, ALongFirstLaunchChangesOver) {
  Autotuner tuner(3, millisecond);
  Simulation workload;
  workload.cost = [](unsigned version, std::uint64_t) { return std::array{20'000, 3000, 1000}[version]; };
  EXPECT_LT(workload.launch(tuner, 100'000), 1.1 * 1000 * 100'000);
}

TEST(Autotuner, APageFaultAtTheStartCompilesNoAlternative) {
  Autotuner tuner(2, 100 * millisecond);
  Simulation workload;
  workload.cost = [](unsigned, std::uint64_t unit) { return unit == 0 ? 200'000 : 10; };
  workload.launch(tuner, 30'000);
  EXPECT_FALSE(workload.isPrepared);
}

TEST(Autotuner, AnotherSizeChecksTheChoiceOfAnUnfinishedPhase) {
  Autotuner tuner(2, 100 * millisecond);
  Simulation workload;
  workload.cost = [](unsigned version, std::uint64_t) { return version == 0 ? 20 * millisecond : 1; };
  workload.launch(tuner, 10);
  ASSERT_TRUE(workload.isPrepared);
  workload.cost = [](unsigned version, std::uint64_t) { return version == 0 ? 10 : 40; };
  EXPECT_LT(workload.launch(tuner, 1000, 2000), 1.3 * 10 * 1000 * 2000);
}

TEST(Autotuner, ASlowAlternativeCostsLittle) {
  for (const std::uint64_t units : {1, 3, 40, 5000}) {
    Autotuner tuner(2, millisecond);
    Simulation workload;
    workload.cost = [](unsigned version, std::uint64_t) { return version == 0 ? 1000 : 30'000; };
    const int times = static_cast<int>(1'000'000 / units);
    EXPECT_LT(workload.launch(tuner, units, times), 1.06 * 1000 * 1'000'000) << units;
  }
}

TEST(Autotuner, IsNotMisledByCostlyColumns) {
  for (std::uint64_t row = 70; row < 130; row += 7) {
    Autotuner tuner(2, millisecond);
    Simulation workload;
    workload.row = row;
    workload.cost = [&](unsigned version, std::uint64_t unit) {
      return (unit % row < 10 ? 10'000 : 10) * (version == 0 ? 1.0F : 1.4F);
    };
    constexpr int rows = 960, launches = 10;
    EXPECT_LT(workload.launch(tuner, row * rows, launches), 1.05 * 10 * 10'000 * rows * launches) << row;
  }
}

TEST(Autotuner, SettlesThoughAnotherVersionLeadsAtTheStart) {
  Autotuner tuner(2, millisecond);
  Simulation workload;
  workload.cost = [](unsigned version, std::uint64_t unit) { return version == 0 ? 1000 : unit < 1000 ? 500 : 8000; };
  workload.launch(tuner, 8000, 20);
  EXPECT_LT(workload.launch(tuner, 8000, 100), 1.05 * 1000 * 8000 * 100);
}

TEST(Autotuner, OtherDataGetAnotherVersion) {
  Autotuner tuner(2, millisecond);
  Simulation workload;
  workload.cost = [](unsigned version, std::uint64_t) { return version == 0 ? 500 : 1000; };
  workload.launch(tuner, 4000, 200);
  workload.cost = [](unsigned version, std::uint64_t) { return version == 0 ? 10'000 : 1000; };
  workload.launch(tuner, 4000, 2);
  EXPECT_LT(workload.launch(tuner, 4000, 20), 1.2 * 1000 * 4000 * 20);
}

TEST(Autotuner, SizesThatTakeTurnsKeepTheirVersions) {
  Autotuner tuner(2, millisecond);
  Simulation workload;
  double time = 0;
  for (int i = 0; i < 200; ++i) {
    workload.cost = [i](unsigned version, std::uint64_t) { return version == i % 2U ? 1000 : 5000; };
    time += workload.launch(tuner, 4000 + i % 2);
  }
  EXPECT_LT(time, 1.1 * 1000 * 4000 * 200);
}

TEST(Autotuner, ManySizesAreNotTunedForEver) {
  for (const unsigned sizes : {2, 12, 100, 3000}) {
    Autotuner tuner(2, millisecond);
    Simulation workload;
    workload.cost = [](unsigned version, std::uint64_t) { return version == 0 ? 30'000 : 1000; };
    double time = 0, least = 0;
    for (unsigned i = 0; i < 3000; ++i) {
      const unsigned units = 700 + 7 * (i % sizes) / (1 + sizes / 100);
      time += workload.launch(tuner, units);
      least += 1000.0 * units;
    }
    EXPECT_LT(time, 1.25 * least) << sizes;
  }
}

}  // namespace
}  // namespace brcc::cpu
