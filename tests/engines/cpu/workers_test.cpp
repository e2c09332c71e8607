// How brief work reaches the other cores.
#include "runtime/engines/cpu/workers.h"

#include <gmock/gmock.h>

#include <ctime>
#include <thread>
#include <vector>

namespace brcc::cpu {
namespace {

using namespace std::chrono_literals;

class TwoWorkers : public testing::Test {
protected:
  void SetUp() override {
    if (workers.threads() < 2) GTEST_SKIP() << "there is one core";
  }

  /// The first part lasts until another thread has begun the second. A launch never waits for a thread that has missed
  /// its offer, so this tries again if none comes.
  void runBothAtOnce(auto second, bool isBrief = true) {
    const std::thread::id caller = std::this_thread::get_id();
    std::atomic<bool> hasBegun = false;
    for (int attempt = 0; attempt < 100 && !hasBegun; ++attempt) {
      const auto limit = std::chrono::steady_clock::now() + 200ms;
      workers.run({2, 2, 1, isBrief}, [&](std::uint64_t, std::uint64_t) {
        if (std::this_thread::get_id() == caller) {
          while (!hasBegun && std::chrono::steady_clock::now() < limit) std::this_thread::yield();
        } else if (!hasBegun.exchange(true)) {
          second();
        }
      });
    }
    EXPECT_TRUE(hasBegun) << "no other thread took a part";
  }

  Workers workers{2};
};

TEST_F(TwoWorkers, AFailureOnAnotherCoreReachesTheCallerOnce) {
  EXPECT_THROW(runBothAtOnce([] { throw std::range_error("part"); }), std::range_error);
  EXPECT_NO_THROW(runBothAtOnce([] {}));
}

TEST_F(TwoWorkers, LongWorkGetsTheThreadsThatWaitForBriefWork) {
  for (const bool isBrief : {true, false, true}) {
    std::thread::id other;
    runBothAtOnce([&] { other = std::this_thread::get_id(); }, isBrief);
    EXPECT_NE(other, std::this_thread::get_id());
  }
}

TEST_F(TwoWorkers, IdleThreadsStopSpinning) {
  runBothAtOnce([] {});
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(300ms);
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 20);
}

TEST_F(TwoWorkers, CallersThatCompeteDoEachUnitOnce) {
  constexpr int launches = 3000;
  std::vector counts(3, std::vector<int>(10));
  {
    std::vector<std::jthread> callers;
    callers.reserve(counts.size());
    for (std::vector<int>& own : counts) {
      callers.emplace_back([&] {
        for (int i = 0; i < launches; ++i) {
          workers.run({own.size(), 2, i % 2 == 0 ? 5U : 2U, i % 7 != 0}, [&](std::uint64_t begin, std::uint64_t end) {
            for (; begin != end; ++begin) ++own[begin];
          });
        }
      });
    }
  }
  EXPECT_THAT(counts, testing::Each(testing::Each(launches)));
}

}  // namespace
}  // namespace brcc::cpu
