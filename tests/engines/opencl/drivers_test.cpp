// What GPUs' drivers do otherwise than a CPU's. The tests of results pass trivially on PoCL, and are meant for a GPU.
#include <gmock/gmock.h>

#include <bit>

#include "engines/harness.h"
#include "engines/opencl/other_devices.h"
#include "runtime/engines/gpu/pacing.h"

namespace brcc::test {
namespace {

using gpu::Pacing;
using Words = std::vector<std::uint32_t>;

TEST(Pacing, GrowsSlicesSlowlyAndShrinksThemAtOnce) {
  EXPECT_EQ(Pacing::nextSlice(100, Pacing::Seconds(0), 10), 400);
  EXPECT_EQ(Pacing::nextSlice(100, Pacing::sliceTime / 2, 10), 200);
  EXPECT_EQ(Pacing::nextSlice(100, Pacing::sliceTime * 4, 10), 25);
  EXPECT_EQ(Pacing::nextSlice(100, Pacing::sliceTime * 50, 10), 10);
}

TEST(Pacing, TrustsOnlyWhatIsLikeABriefLaunch) {
  const auto wordsOf = [](std::uint32_t rounds, float limit) {
    return Words{rounds, std::bit_cast<std::uint32_t>(limit)};
  };
  Pacing pacing;
  EXPECT_FALSE(pacing.isBrief(100, wordsOf(10, 1)));
  pacing.record(100, wordsOf(10, 1), Pacing::sliceTime / 10);
  EXPECT_TRUE(pacing.isBrief(500, wordsOf(20, 0.5)));
  EXPECT_FALSE(pacing.isBrief(2000, wordsOf(10, 1)));
  EXPECT_FALSE(pacing.isBrief(100, wordsOf(21, 1)));
  EXPECT_FALSE(pacing.isBrief(100, wordsOf(10, 3)));

  pacing.record(100, wordsOf(100'000, 1), Pacing::sliceTime * 100);
  EXPECT_FALSE(pacing.isBrief(100, wordsOf(100'000, 1)));
  pacing.record(100, wordsOf(10, 1), Pacing::sliceTime / 10);
  EXPECT_TRUE(pacing.isBrief(100, wordsOf(10, 1)));
  EXPECT_FALSE(pacing.isBrief(100, wordsOf(100'000, 1)));
}

/// Counts up to the thread's number in r0.x, and leaves the sum of the counts in r0.y.
constexpr const char* summing = R"(
  dcl_literal l0, 0, 1, 0, 0
  mov r0.yz, l0.x
  whileloop
    uge r1.x, r0.z, r0.x
    break_logicalnz r1.x
    iadd r0.z, r0.z, l0.y
    iadd r0.y, r0.y, r0.z
  endloop
)";

TEST(Pacing, LeavesTheResultsAsTheyAre) {
  const auto device = openclWith([](opencl::Capabilities& limits) {
    limits.hasWatchdog = true;
    limits.info.parallelThreads = 1;
  });
  // They add to what is there, so a thread that runs twice shows.
  const std::string add = "ishl r2.x, r0.x, l1.x\nuav_add_id(0) r2.x, r0.y\nend\n";
  const std::string declarations = "dcl_raw_uav_id(0)\ndcl_literal l1, 2, 0, 0, 0\n";
  const Job pixels{.il = "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) v0.xy__\n" + declarations +
                         "dcl_literal l2, 300, 0, 0, 0\nftou r3.xy, v0.xy\numad r0.x, r3.y, l2.x, r3.x\n" + summing +
                         add,
                   .pixels = {0, 0, 300, 5},
                   .uavs = {{.format = {.lanes = 1}, .width = 1500}}};
  const Job groups{
      .il = "il_cs_2_0\ndcl_num_thread_per_group 48\n" + declarations + "mov r0.x, vaTid0.x\n" + summing + add,
      .groups = 31,
      .uavs = pixels.uavs};
  for (const Job& job : {pixels, groups}) {
    const Words sums = valuesOf<std::uint32_t>(run(*device, job)[0]);
    for (std::uint32_t i = 0; i < 1488; ++i) ASSERT_EQ(sums[i], i * (i + 1) / 2) << job.il;
  }
}

/// Each group stores its number, fences and takes a ticket. The one with the last ticket must then see every number.
constexpr const char* lastGroupSums = R"(il_cs_2_0
  dcl_num_thread_per_group 1
  dcl_raw_uav_id(0)
  dcl_literal l0, 0, 1, 4, 8
  dcl_literal l1, 4096, 4095, 0, 0
  umad r0.x, vaTid0.x, l0.z, l0.w
  iadd r0.y, vaTid0.x, l0.y
  uav_raw_load_id(0) r3.x, r0.x
  iadd r0.y, r0.y, r3.x
  uav_raw_store_id(0) mem.x, r0.x, r0.y
  fence_memory
  uav_read_add_id(0) r1.x, l0.x, l0.y
  ieq r1.x, r1.x, l1.y
  if_logicalnz r1.x
    fence_memory
    mov r2.xy, l0.x
    whileloop
      uge r1.x, r2.x, l1.x
      break_logicalnz r1.x
      umad r0.x, r2.x, l0.z, l0.w
      uav_raw_load_id(0) r3.x, r0.x
      iadd r2.y, r2.y, r3.x
      iadd r2.x, r2.x, l0.y
    endloop
    uav_raw_store_id(0) mem.x, l0.z, r2.y
  endif
  end)";

TEST(Fences, OrderMemoryBetweenGroups) {
  const auto device = openclWith([](opencl::Capabilities&) {});
  const Job job{.il = lastGroupSums, .groups = 4096, .uavs = {{.format = {.lanes = 1}, .width = 4098}}};
  const auto program = device->load(lift::Module(job.il), {});
  for (int round = 0; round < 50; ++round)
    ASSERT_EQ(valuesOf<std::uint32_t>(run(*device, *program, job)[0])[1], 4096 * 4097 / 2);
}

}  // namespace
}  // namespace brcc::test
