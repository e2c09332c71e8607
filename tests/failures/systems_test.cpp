// Drivers and security policies that this machine does not have. Each case runs in a child process.
#include <gmock/gmock.h>
#include <sys/prctl.h>

#include <filesystem>
#include <fstream>
#include <numeric>

#include "failures/children.h"
#include "failures/faults.h"
#include "harness/environment.h"
#include "kernels.h"

namespace brcc::failures {
namespace {

namespace fs = std::filesystem;
using brook::Stream;

template <class T>
std::vector<T> contentsOf(const Stream<T>& stream) {
  std::vector<T> values(stream.size());
  stream.write(values);
  return values;
}

class Drivers : public testing::Test {
  void SetUp() override {
    if (!test::runsOn("opencl")) GTEST_SKIP();
    setenv("BRT_FUSION", "0", 1);  // On a real GPU a call could be put off until the fault is over.
  }
};

TEST_F(Drivers, OfOtherMakersGetNoPtxForNvidiasHardware) {
  const auto addFloats = [] {
    poseAsNvidiaUnderMesa();
    const Stream<float> sums(1);
    add_halves(Stream<int>(9), sums);
    return contentsOf(sums) == std::vector{4.5F};
  };
  EXPECT_IN_CHILD(addFloats, "^$");
}

TEST_F(Drivers, OfAmdRunLargerGroupsThanTheyReport) {
  const auto reverse = [] {
    poseAsRadeon();
    std::vector<int> values(512);
    std::iota(values.begin(), values.end(), 0);
    const Stream<int> reversed(512);
    reverse_in_groups(Stream<int>::wrap(values), reversed);
    return std::ranges::equal(contentsOf(reversed), std::vector(values.rbegin(), values.rend()));
  };
  EXPECT_IN_CHILD(reverse, "^$");
}

TEST_F(Drivers, WithAWatchdogGetALoopOfUnknownLengthInSlices) {
  const auto isCut = [] {
    poseAsSmallGpu();
    const Stream<unsigned> o(1 << 23);
    const unsigned before = kernelCommands();
    churn(1, o);
    const std::vector<unsigned> values = contentsOf(o);
    for (unsigned i = 0; i < values.size(); ++i)
      if (values[i] != i * 1664525 + 1013904223) return false;
    return kernelCommands() - before > 1;
  };
  EXPECT_IN_CHILD(isCut, "^$");
}

TEST_F(Drivers, ThatFailEvenToWaitHaveLostTheDevice) {
  const auto logAfter = [](Fault fault) {
    const Stream<unsigned> o(64);
    churn(1, o);
    const Injection injection(fault, 0);
    churn(1, o);
    return o.error() != brook::BR_NO_ERROR ? std::string(o.errorLog()) : "";
  };
  EXPECT_IN_CHILD([&] { return logAfter(Fault::OpenClCallsFrom).find("device is lost") != std::string::npos; }, "");
  EXPECT_IN_CHILD([&] { return logAfter(Fault::OpenClCall).ends_with("(OpenCL error -5)\n"); }, "");
}

class Policies : public testing::Test {
  void SetUp() override {
    if (!test::runsOn("cpu")) GTEST_SKIP();
  }
};

TEST_F(Policies, ThatForbidExecutableMemoryAreNamed) {
  // Linux's PR_SET_MDWE and PR_MDWE_REFUSE_EXEC_GAIN, from version 6.3.
  const auto forbid = [] { return prctl(65, 1L, 0L, 0L, 0L) == 0; };
  if (inChild(forbid) != 1) GTEST_SKIP();
  const auto callKernel = [&] {
    forbid();
    churn(1, Stream<unsigned>(4));
    return true;
  };
  EXPECT_IN_CHILD(callKernel, "^brook: unchecked error: [^\n]*make memory executable[^\n]*\n$");
}

TEST_F(Policies, ThePerfMapFollowsNoLink) {
  const auto isVictimLeftAlone = [](bool isHard) {
    const fs::path map = "/tmp/perf-" + std::to_string(getpid()) + ".map", victim = map.string() + ".victim";
    fs::remove(map);  // An earlier process with this number may have left one.
    std::ofstream(victim).close();
    isHard ? fs::create_hard_link(victim, map) : fs::create_symlink(victim, map);
    setenv("PERF_BUILDID_DIR", "", 1);
    churn(1, Stream<unsigned>(4));
    const bool isEmpty = fs::is_empty(victim);
    return fs::remove(map) && fs::remove(victim) && isEmpty;
  };
  for (const bool isHard : {false, true}) EXPECT_IN_CHILD([&] { return isVictimLeftAlone(isHard); }, "^$");
}

}  // namespace
}  // namespace brcc::failures
