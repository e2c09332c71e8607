// Each case runs in a child process, and the parent never starts an engine.
#include <gmock/gmock.h>
#include <malloc.h>

#include <numeric>
#include <thread>

#include "failures/children.h"
#include "failures/faults.h"
#include "failures/small_program.h"
#include "harness/environment.h"
#include "kernels.h"

namespace brcc::failures {
namespace {

using Stream = brook::Stream<int>;

bool isOnOpenCl() { return brcc::test::runsOn("opencl"); }
bool hasDriver() { return isOnOpenCl() || brcc::test::runsOn("cuda"); }

/// Strikes at each chance in turn. The program must then work again.
bool survivesEach(Fault fault) {
  mallopt(M_PERTURB, 1);  // New memory is then never zero by luck.
  unsigned reported = 0;
  for (unsigned at = 0; runSmallProgram() == Verdict::Right; ++at) {
    const Injection injection(fault, at);
    const Verdict verdict = runSmallProgram();
    if (!Injection::hasStruck()) return verdict == Verdict::Right && reported != 0;
    if (verdict == Verdict::SilentlyWrong) break;
    if (verdict == Verdict::Reported) ++reported;
  }
  std::fprintf(stderr, "after %u faults that were reported\n", reported);
  return false;
}

TEST(Faults, InAllocations) {
  EXPECT_IN_CHILD([] { return survivesEach(Fault::Allocation); }, "");
  EXPECT_IN_CHILD([] { return survivesEach(Fault::AllocationsFrom); }, "");
}

TEST(Faults, InOpenClCalls) {
  if (!isOnOpenCl()) GTEST_SKIP();
  EXPECT_IN_CHILD([] { return survivesEach(Fault::OpenClCall); }, "");
  EXPECT_IN_CHILD([] { return survivesEach(Fault::OpenClCallsFrom); }, "");
  EXPECT_IN_CHILD([] { return survivesEach(Fault::LostCommand); }, "");
}

/// Finding devices and building kernels happen once in a process.
TEST(Faults, InTheFirstOpenClCalls) {
  if (!isOnOpenCl()) GTEST_SKIP();
  constexpr int neverStruck = 10;
  for (unsigned at = 0;; ++at) {
    const int result = inChild([at] {
      const Injection injection(Fault::OpenClCall, at);
      const Verdict verdict = runSmallProgram();
      return Injection::hasStruck() ? static_cast<int>(verdict) : neverStruck;
    });
    if (result == neverStruck) break;
    ASSERT_THAT(static_cast<Verdict>(result), testing::AnyOf(Verdict::Right, Verdict::Reported)) << "call " << at;
  }
}

void launchWithoutWaiting(unsigned length) {
  const Stream stream(1, &length);
  const int factors[] = {2, 3};
  scale(factors, stream, stream);
}

TEST(Exit, MayLeaveALaunchUnfinished) {
  const auto launchAndLeave = [] {
    // Without a cache, the driver is still building as the program ends.
    setenv("BRT_CACHE_DIR", "", 1);
    setenv("POCL_KERNEL_CACHE", "0", 1);
    launchWithoutWaiting(1 << 16);
    return true;
  };
  EXPECT_IN_CHILD(launchAndLeave, "");
}

TEST(Exit, MayInterruptTheFirstCallOfAnotherThread) {
  for (const int milliseconds : {0, 2, 8, 20, 50, 120}) {
    const auto leaveEarly = [milliseconds] {
      setenv("BRT_CACHE_DIR", "", 1);
      std::thread([] {
        while (true) launchWithoutWaiting(64);
      }).detach();
      std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
      return true;
    };
    EXPECT_IN_CHILD(leaveEarly, "") << milliseconds;
  }
}

TEST(Fork, GivesTheChildAnEngineOrAnError) {
  const auto forkAfterWork = [] {
    const Verdict inTheChild = hasDriver() ? Verdict::Reported : Verdict::Right;
    return runSmallProgram() == Verdict::Right && inChild(runSmallProgram) == static_cast<int>(inTheChild) &&
           runSmallProgram() == Verdict::Right;
  };
  EXPECT_IN_CHILD(forkAfterWork, "");
}

TEST(Fork, MayInterruptTheFirstCallOfAnotherThread) {
  if (hasDriver()) GTEST_SKIP();
  for (const int milliseconds : {0, 1, 3, 6, 12, 25, 50}) {
    const auto forkEarly = [milliseconds] {
      setenv("BRT_CACHE_DIR", "", 1);
      const std::jthread other(runSmallProgram);
      std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
      return inChild(runSmallProgram) == static_cast<int>(Verdict::Right);
    };
    EXPECT_IN_CHILD(forkEarly, "") << milliseconds;
  }
}

/// Needs doubles and groups of 512. Says whether it got the right values, and no error.
bool runDemandingKernels() {
  constexpr unsigned length = 1 << 22;  // Transfers of this size are staged for a card.
  std::vector<int> values(length);
  std::iota(values.begin(), values.end(), 0);
  const Stream a(1, &length), b(1, &length);
  a.read(values.data());
  third(a, a);
  reverse_in_groups(a, b);
  b.write(values.data());
  for (int i = 0; i < static_cast<int>(length); ++i)
    if (values[i] != ((i ^ 511) + 1) / 3) return false;
  return b.error() == brook::BR_NO_ERROR;
}

TEST(SmallGpu, HandsWhatItCannotRunToTheCpuUnlessItWasNamed) {
  if (!brcc::test::runsOn("cpu")) GTEST_SKIP();
  const auto runOn = [](const char* engine) {
    setenv("BRT_RUNTIME", engine, 1);
    poseAsSmallGpu();
    return runDemandingKernels();
  };
  for (const char* best : {"", "dx9", "OGL", "gpu"})
    EXPECT_IN_CHILD([&] { return runOn(best); }, "^brook: note: [^\n]*no double precision[^\n]*CPU instead\n$");
  EXPECT_IN_CHILD([&] { return runOn("CPU"); }, "^$");
  EXPECT_IN_CHILD([&] { return !runOn("opencl"); }, "unchecked error: kernel 'third': [^\n]*no double precision");
  EXPECT_IN_CHILD([&] { return !runOn("vulkan"); }, "there is no engine 'vulkan'");
}

/// A GPU folds a large stream along its own rows, and carries those that are left over.
bool runChainIntoReduction(int width, int height) {
  const std::array shape{static_cast<unsigned>(width), static_cast<unsigned>(height)};
  std::vector<int> a(std::size_t{shape[0]} * shape[1]), sums(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = static_cast<int>(i * i % 101);
  const Stream in(2, shape.data()), running(2, shape.data()), terms(2, shape.data());
  in.read(a.data());
  int last = 0, ofThirds = 0;
  for (int round = 0; round < 2; ++round) {
    blend(in, running, terms);
    total(running, last);
  }
  third(in, terms);
  total(terms, ofThirds);
  running.write(sums.data());
  for (int i = 0; i < width * height; ++i) {
    const int expected = 2 * (a[i < width ? i : i - width] - a[(i + 1) % width == 0 ? i : i + 1]);
    if (sums[i] != expected) return false;
    last -= expected;
    ofThirds -= (a[i] + 1) / 3;
  }
  return last == 0 && ofThirds == 0 && running.error() == brook::BR_NO_ERROR;
}

TEST(SmallGpu, FoldsAndFusesWithItsOwnPlans) {
  if (!brcc::test::runsOn("cpu")) GTEST_SKIP();
  const auto runWith = [](const char* fusion) {
    setenv("BRT_RUNTIME", "", 1);
    setenv("BRT_FUSION", fusion, 1);
    poseAsSmallGpu();
    return runChainIntoReduction(260, 2061) && runChainIntoReduction(512, 1024);
  };
  for (const char* fusion : {"0", "always"}) EXPECT_IN_CHILD([&] { return runWith(fusion); }, "CPU instead\n$");
}

}  // namespace
}  // namespace brcc::failures
