// When a launch with atomics takes locks. Its code is a stand-in, which takes as long as a test wants.
#include "runtime/engines/cpu/atomics.h"

#include <gtest/gtest.h>

#include <thread>

#include "engines/cpu/kernel_of.h"

namespace brcc::cpu {
namespace {

void doNothing(const std::uint32_t*, const MemoryBounds*, std::byte*, std::uint32_t, std::uint32_t, std::uint32_t,
               std::uint32_t, std::uint32_t) {}

void takeLong(const std::uint32_t*, const MemoryBounds*, std::byte*, std::uint32_t, std::uint32_t first,
              std::uint32_t end, std::uint32_t, std::uint32_t) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(50) * (end - first));
}

class Locks : public testing::Test {
protected:
  void SetUp() override {
    if (workers_.threads() < 2) GTEST_SKIP() << "one core takes no locks";
  }

  bool areTakenBy(EntryPoint code) {
    lift::Kernel unbound;
    unbound.memories.resize(kernel_.memories.size(), {.space = lift::Space::Private});
    const lift::OrderedLaunch launch({}, {.threads = Box::rectangle(0, 0, 1 << 20, 1)});
    const cpu::Run run(unbound, launch, {.width = 64}, false);
    return Atomics(kernel_).run(run, {.run = code}, 0, run.units(), workers_, cost);
  }

  Workers::Cost cost = Schedule::unknownCost;

private:
  const lift::Kernel kernel_ = kernelOf("kernel void k(out int next[], out int o<>) { o = atomicAdd(next[0], 1); }");
  Workers workers_{2};
};

TEST_F(Locks, AreKeptWhileThreadsHaveMuchToDo) {
  for (int launch = 0; launch < 5; ++launch) EXPECT_TRUE(areTakenBy(takeLong));
}

TEST_F(Locks, AreGivenUpAfterOneSlowMeasurement) {
  ASSERT_TRUE(areTakenBy(takeLong));
  int locked = 0;
  while (locked < 100 && areTakenBy(doNothing)) ++locked;
  EXPECT_LT(locked, 100);
}

}  // namespace
}  // namespace brcc::cpu
