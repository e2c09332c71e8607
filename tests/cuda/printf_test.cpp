// When a GPU's printf waits, and when its text appears. Each case runs in a child process, whose stdout is its stderr.
#include <gmock/gmock.h>

#include <thread>

#include "cuda/stand_in/stand_in.h"
#include "failures/children.h"
#include "printing.h"

namespace brcc::failures {
namespace {

using stand_in::counts;
using Stream = brook::Stream<int>;
using testing::Eq;

constexpr int never = 1 << 30;

auto printing(auto body) {
  return [=] {
    std::fflush(stdout);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return body();
  };
}

void runSteps(const Stream& values, int steps, int from, int threads = 1) {
  for (int step = 0; step < steps; ++step) report(step, from, threads, values, values);
}

TEST(Printf, DoesNotWaitWhileItDoesNotFire) {
  const auto loops = [] {
    const Stream values(100);
    runSteps(values, 40, never);
    const stand_in::Counts before = counts();
    runSteps(values, 160, never);
    // Only a full batch of logs is waited for, and this device has room for seven in a batch.
    const bool wasQuiet = counts().waits - before.waits <= 160 / 7 + 1 && counts().allocations == before.allocations;
    values.finish();
    const unsigned waits = counts().waits;
    runSteps(values, 2, never);
    std::vector<int> results(100);
    const bool returnedAtOnce = counts().waits == waits;
    values.write(results);
    return wasQuiet && returnedAtOnce && results == std::vector(100, 202);
  };
  EXPECT_IN_CHILD(printing(loops), Eq(""));
}

TEST(Printf, ComesBeforeTheResultsHoweverTheyAreSeen) {
  const std::vector<std::function<void(const Stream&)>> ways{
      [](const Stream& values) { values.finish(); }, [](const Stream& values) { values.isSync(); },
      [](const Stream& values) { values.write(std::vector<int>(3).data()); },
      [](const Stream& values) { std::thread([&] { values.finish(); }).join(); },
      [](const Stream& values) {
        std::vector<int> own(3);
        report(0, never, 0, values, Stream::wrap(own.data(), 3));
      }};
  for (const auto& see : ways) {
    const auto run = [&] {
      const Stream values(3);
      runSteps(values, 3, 2, 2);
      std::fputs("called ", stderr);
      see(values);
      return std::fputs("seen", stderr) >= 0;
    };
    EXPECT_IN_CHILD(printing(run), Eq("called 2:0 2:1 seen"));
  }
}

TEST(Printf, ComesAtExitButNotInAForkedChild) {
  const auto run = [] {
    runSteps(Stream(3), 2, 1);
    return inChild([] { return 0; }) == 0 && std::fputs("end ", stderr) >= 0;
  };
  EXPECT_IN_CHILD(printing(run), Eq("end 1:0 "));
}

TEST(Printf, KeepsTheOrderOfCallsAndWaitsOnceItHasFired) {
  const auto run = [] {
    const Stream values(3), other(1);
    runSteps(values, 3, 1);
    announce(3, other);
    report(4, 0, 1, values, values);
    return std::fputs("host", stderr) >= 0;
  };
  EXPECT_IN_CHILD(printing(run), Eq("1:0 2:0 <3> 4:0 host"));
}

// Together they print more than one log holds.
TEST(Printf, LosesNothingWhenManyCallsFireAtOnce) {
  constexpr int threads = 100'000;
  std::string expected;
  for (int step = 1; step < 5; ++step)
    for (int thread = 0; thread < threads; ++thread)
      expected += std::to_string(step) + ':' + std::to_string(thread) + ' ';
  const auto run = [] {
    const Stream values(threads);
    runSteps(values, 5, 1, threads);
    return values.finish();
  };
  EXPECT_IN_CHILD(printing(run), testing::Truly([&](const std::string& text) { return text == expected; }));
}

TEST(Printf, AFailedAssertionIsStillAnErrorOfItsCall) {
  const auto run = [] {
    const Stream values(3), results(3);
    for (int step = 0; step < 3; ++step) demand(0, values, results);
    const bool wasFine = results.error() == brook::BR_NO_ERROR;
    demand(1, values, results);
    return wasFine && results.error() == brook::BR_ERROR_KERNEL;
  };
  EXPECT_IN_CHILD(printing(run), "");
}

TEST(Printf, SaysSoIfItsLogCannotBeRead) {
  const auto run = [] {
    const Stream values(3);
    runSteps(values, 2, 1);
    stand_in::failAt(0, true);
    return !values.finish();
  };
  EXPECT_IN_CHILD(printing(run), "kernel 'report': note: anything that it printed is lost");
}

}  // namespace
}  // namespace brcc::failures
