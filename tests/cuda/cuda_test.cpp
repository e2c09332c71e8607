// The cuda engine over the stand-in. Each case runs in a child process, and the parent never starts an engine.
#include <gmock/gmock.h>

#include "cuda/stand_in/stand_in.h"
#include "failures/children.h"
#include "failures/small_program.h"
#include "kernels.h"

namespace brcc::failures {
namespace {

using stand_in::counts;
using Stream = brook::Stream<unsigned>;

/// Adds each step's number to one of two streams, or else 1. `between` runs half way.
Verdict runLoop(int steps, bool changesConstant, const std::function<void()>& between = [] {}) {
  Stream a(100), b(100);
  unsigned expected = 0;
  for (int step = 0; step < steps; ++step) {
    const unsigned term = changesConstant ? step : 1;
    mix(term, a, b);
    std::swap(a, b);
    expected = 3 * expected + term;
    if (step == steps / 2) between();
  }
  std::vector<unsigned> values(100);
  a.write(values);
  if (a.error() != brook::BR_NO_ERROR) return Verdict::Reported;
  return values == std::vector(100, expected) ? Verdict::Right : Verdict::SilentlyWrong;
}

class Cuda : public testing::Test {
  void SetUp() override { setenv("BRT_FUSION", "0", 1); }
};

TEST_F(Cuda, ALoopIsReplayedAsAGraph) {
  const auto loop = [] {
    return runLoop(1001, false) == Verdict::Right && counts().launches < 100 && counts().graphLaunches > 30 &&
           counts().nodeUpdates == 0;
  };
  EXPECT_IN_CHILD(loop, "");
}

TEST_F(Cuda, SoAreTheLaunchesBetweenTwoReads) {
  const auto loops = [] {
    unsetenv("BRT_FUSION");
    for (int round = 0; round < 20; ++round)
      if (runLoop(30, true) != Verdict::Right) return false;
    return counts().launches < 100 && counts().graphLaunches > 15;
  };
  EXPECT_IN_CHILD(loops, "");
}

TEST_F(Cuda, AGraphTakesNewConstants) {
  EXPECT_IN_CHILD([] { return runLoop(1001, true) == Verdict::Right && counts().graphLaunches > 3; }, "");
}

TEST_F(Cuda, OtherCommandsFollowTheLaunchesThatAreHeld) {
  const auto interrupt = [] { runSmallProgram(); };
  EXPECT_IN_CHILD([&] { return runLoop(401, false, interrupt) == Verdict::Right; }, "");
}

TEST_F(Cuda, SmallStepsNeitherWaitNorAllocate) {
  const auto steps = [] {
    const brook::Stream<int> bins(300), values(300);
    const brook::Stream<float> sums(16);
    const auto step = [&](int number) {
      const int factors[] = {number, 3};
      sums.fill(0);
      add_halves(bins, sums);
      scale(factors, values, values);
      scale(factors, values.domain(0, 2), values.domain(1, 5));
    };
    step(0);
    const stand_in::Counts before = counts();
    for (int number = 1; number < 20; ++number) step(number);
    const bool wasQuiet = counts().waits == before.waits && counts().allocations == before.allocations;
    std::vector<float> result(16);
    sums.write(result);
    return wasQuiet && result[0] == 150;
  };
  EXPECT_IN_CHILD(steps, "");
}

TEST_F(Cuda, ASmallReductionIsOneLaunchAndOneWait) {
  const auto reduces = [] {
    const brook::Stream<int> values(10000);
    values.fill(3);
    const stand_in::Counts before = counts();
    int sum = 0;
    total(values, sum);
    return sum == 30000 && counts().launches == before.launches + 1 && counts().waits == before.waits + 1;
  };
  EXPECT_IN_CHILD(reduces, "");
}

/// Fails each call in turn. The program must then work again.
bool survivesEach(bool isLasting, auto program) {
  unsigned reported = 0;
  for (long at = 0; program() == Verdict::Right; ++at) {
    stand_in::failAt(at, isLasting);
    const Verdict verdict = program();
    stand_in::stopFailing();
    if (!stand_in::hasFailed()) return verdict == Verdict::Right && reported != 0;
    if (verdict == Verdict::SilentlyWrong) break;
    if (verdict == Verdict::Reported) ++reported;
  }
  std::fprintf(stderr, "after %u faults that were reported\n", reported);
  return false;
}

TEST_F(Cuda, NoFailureOfTheDriverIsSilent) {
  for (const bool isLasting : {false, true}) {
    EXPECT_IN_CHILD([=] { return survivesEach(isLasting, runSmallProgram); }, "");
    EXPECT_IN_CHILD([=] { return survivesEach(isLasting, [] { return runLoop(130, false); }); }, "");
  }
}

TEST_F(Cuda, NorIsOneWhileItStarts) {
  constexpr int calls = 40;
  for (int at = 0; at < calls; ++at) {
    const int verdict = inChild([at] {
      stand_in::failAt(at, false);
      return runLoop(2, false);
    });
    ASSERT_THAT(static_cast<Verdict>(verdict), testing::AnyOf(Verdict::Right, Verdict::Reported)) << "call " << at;
  }
}

TEST_F(Cuda, AForkedChildGetsAnError) {
  const auto forkAfterWork = [] {
    return runSmallProgram() == Verdict::Right && inChild(runSmallProgram) == static_cast<int>(Verdict::Reported) &&
           runSmallProgram() == Verdict::Right;
  };
  EXPECT_IN_CHILD(forkAfterWork, "");
}

TEST_F(Cuda, IsPreferredUnlessItCannotStart) {
  for (const bool starts : {true, false}) {
    const auto runUnnamed = [=] {
      unsetenv("BRT_RUNTIME");
      if (!starts) stand_in::failAt(0, true);
      return runLoop(2, false) == Verdict::Right && (counts().launches != 0) == starts;
    };
    EXPECT_IN_CHILD(runUnnamed, "");
  }
}

TEST_F(Cuda, SaysWhatIsMissingIfItWasNamed) {
  const auto run = [] {
    stand_in::failAt(0, true);
    const Stream stream(1);
    return std::fputs(stream.errorLog(), stderr) >= 0;
  };
  EXPECT_IN_CHILD(run, "cannot start CUDA: the stand-in refused");
}

}  // namespace
}  // namespace brcc::failures
