// The cuda engine over the stand-in. Each case runs in a child process, and the parent never starts an engine.
#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "cuda/stand_in/stand_in.h"
#include "failures/children.h"
#include "failures/small_program.h"
#include "kernels.h"

namespace {
std::atomic<unsigned> heapAllocations = 0;
}  // namespace

// The standard library's `operator delete` frees what this gives.
[[gnu::noinline]] void* operator new(std::size_t bytes) {  // NOLINT(misc-new-delete-overloads)
  ++heapAllocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}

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

TEST_F(Cuda, AndALoopThatCopiesItsResultBack) {
  const auto loop = [] {
    const Stream a(100), b(100);
    unsigned expected = 0;
    for (int step = 0; step < 2000; ++step, expected = 3 * expected + 1) {
      mix(1, a, b);
      a.assign(b);
    }
    std::vector<unsigned> values(100);
    a.write(values);
    return values == std::vector(100, expected) && counts().copies < 300 && counts().launches < 400;
  };
  EXPECT_IN_CHILD(loop, "");
}

/// Says whether each sum was right.
bool runShortRounds(std::chrono::milliseconds pause) {
  const brook::Stream<int> values(1000);
  for (int round = 0; round < 40; ++round) {
    int sum = 0;
    values.fill(round);
    std::this_thread::sleep_for(pause);
    total(values, sum);
    if (sum != 1000 * round) return false;
  }
  return true;
}

TEST_F(Cuda, AndShortRunsUnlessTheProgramWorksBetweenItsCalls) {
  EXPECT_IN_CHILD([] { return runShortRounds({}) && counts().graphLaunches != 0; }, "");
  EXPECT_IN_CHILD([] { return runShortRounds(std::chrono::milliseconds(1)) && counts().graphLaunches == 0; }, "");
}

TEST_F(Cuda, KernelsStartWhileTheOneBeforeIsEnding) {
  EXPECT_IN_CHILD([] { return runLoop(1001, false) == Verdict::Right && counts().earlyStarts > 900; }, "");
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
    const brook::Stream<Sample> samples(50);
    const auto step = [&](int number) {
      const int factors[] = {number, 3};
      sums.fill(0);
      samples.fill({-7, 0.5, number});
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
    std::vector<Sample> filled(50);
    samples.write(filled);
    const Sample& last = filled.back();
    return wasQuiet && result[0] == 150 && last.tag == -7 && last.weight == 0.5 && last.step == 19;
  };
  EXPECT_IN_CHILD(steps, "");
}

TEST_F(Cuda, ASmallReductionIsOneLaunchWhoseResultIsPolledFor) {
  const auto reduces = [] {
    const brook::Stream<int> values(10000);
    values.fill(3);
    int sum = 0;
    total(values, sum);
    values.fill(4);
    values.finish();
    const stand_in::Counts before = counts();
    total(values, sum);
    return sum == 40000 && counts().launches == before.launches + 1 && counts().waits == before.waits &&
           counts().copies == before.copies && counts().clears == before.clears;
  };
  EXPECT_IN_CHILD(reduces, "");
}

TEST_F(Cuda, AResultThatLooksUnwrittenIsWaitedFor) {
  const auto reduces = [] {
    const brook::Stream<int> values(2);
    return std::ranges::all_of(std::array{0xA7A7A7A7U, 0x1234A700U}, [&](int wanted) {
      values.read(std::vector{wanted - 1, 1});
      const unsigned waits = counts().waits;
      int sum = 0;
      total(values, sum);
      return sum == wanted && counts().waits == waits + 1;
    });
  };
  EXPECT_IN_CHILD(reduces, "");
}

// Both the runtime and the engine allocate when they work a launch out. The stub's call object is all that is left.
TEST_F(Cuda, ACallThatRepeatsIsNotWorkedOutAgain) {
  const auto loops = [] {
    const auto allocationsOf = [](int steps) {
      const unsigned before = heapAllocations;
      return runLoop(steps, false) == Verdict::Right ? heapAllocations - before : 0;
    };
    allocationsOf(1001);
    const unsigned few = allocationsOf(1001), more = allocationsOf(3001);
    return few != 0 && more > few && more - few < 3000;
  };
  EXPECT_IN_CHILD(loops, "");
}

TEST_F(Cuda, AStreamInMemoryThatWasWrittenIsClearedAgain) {
  const auto declares = [] {
    std::vector<unsigned> values(60);
    for (const int length : {4, 3, 50, 60, 60}) {
      const Stream stream(length);
      stream.write(values.data());
      if (length != 50) stream.fill(7);
    }
    return values == std::vector(60, 0U);
  };
  EXPECT_IN_CHILD(declares, "");
}

TEST_F(Cuda, ButNotOneThatIsOverwritten) {
  const auto overwrites = [] {
    std::vector<unsigned> values(100, 2);
    const Stream read(100), assigned(100), computed(100);
    read.read(values);
    assigned.assign(read);
    mix(1, assigned, computed);
    computed.write(values);
    return values == std::vector(100, 7U) && counts().clears == 0;
  };
  EXPECT_IN_CHILD(overwrites, "");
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
