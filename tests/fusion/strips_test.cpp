// The schedule of a batch, for more cores than a test can count on.
#include "runtime/fusion/running/strips.h"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <numeric>
#include <random>
#include <utility>

namespace {

using brcc::fusion::Strips;

/// A loop that swaps two buffers and reads `reach` rows to either side, around a ring. Each row holds its step's
/// number.
class Loop {
public:
  Loop(std::uint32_t rows, std::uint32_t reach) : reach_(reach), steps_{std::vector(rows, -1), std::vector(rows, -2)} {}

  void run(std::size_t launch, std::uint32_t begin, std::uint32_t end) {
    ASSERT_LT(begin, end);
    const auto step = static_cast<int>(launch);
    const std::vector<int>& from = steps_[launch % 2];
    for (std::uint32_t row = begin; row < end; ++row) {
      for (std::size_t near = row + from.size() - reach_; near <= row + from.size() + reach_; ++near)
        ASSERT_EQ(from[near % from.size()], step - 1) << "row " << row;
      ASSERT_EQ(std::exchange(steps_[1 - launch % 2][row], step), step - 2) << "row " << row;
    }
    rowsRun += end - begin;
  }

  std::size_t rowsRun = 0;

private:
  std::uint32_t reach_;
  std::array<std::vector<int>, 2> steps_;
};

TEST(Strips, KeepEveryDependenceAndGiveEachCoreItsShare) {
  std::mt19937 random;
  for (const std::uint32_t cores : {1, 2, 3, 4, 7, 16, 64}) {
    for (const std::uint32_t unit : {1, 4}) {
      const std::uint32_t rows = cores * 100 + random() % 97, reach = 1 + random() % unit;
      const Strips strips{rows, cores, unit, static_cast<std::uint32_t>(unit * (1 + random() % 9))};
      std::vector<std::uint32_t> lags, order(cores);
      for (std::uint32_t lag = 0; lag <= strips.longestLag(); lag += unit) lags.push_back(lag);
      Loop loop(rows, reach);
      const auto run = std::bind_front(&Loop::run, &loop);

      // The strips finish in any order, and a seam runs as soon as it may.
      std::iota(order.begin(), order.end(), 0);
      std::ranges::shuffle(order, random);
      std::vector<bool> isDone(cores), hasSeam(cores);
      std::vector<std::size_t> shares(cores);
      for (const std::uint32_t strip : order) {
        strips.runStrip(strip, lags, run);
        shares[strip] += std::exchange(loop.rowsRun, 0);
        isDone[strip] = true;
        for (std::uint32_t seam = 0; seam < cores; ++seam) {
          if (hasSeam[seam] || !isDone[seam] || !isDone[(seam + 1) % cores]) continue;
          strips.runSeam(seam, lags, run);
          shares[seam] += std::exchange(loop.rowsRun, 0);
          hasSeam[seam] = true;
        }
      }
      EXPECT_GT(lags.size(), 10);
      EXPECT_EQ(std::reduce(shares.begin(), shares.end()), rows * lags.size());
      EXPECT_LE(std::ranges::max(shares) - std::ranges::min(shares), 2 * unit * lags.size()) << cores << " cores";
    }
  }
}

}  // namespace
