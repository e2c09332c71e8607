// UAVs, SRVs, Evergreen's shared memory and atomics, against values worked out here.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include "engines/harness.h"

namespace brcc::test {
namespace {

using Words = std::vector<std::uint32_t>;
using testing::ElementsAre;

Stream words(const Words& values) {
  return {.format = {.lanes = 1}, .width = static_cast<std::uint32_t>(values.size()), .bytes = bytesOf(values)};
}

Words iota(std::size_t count) {
  Words values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

class Buffers : public EngineTest {
protected:
  /// Gives the words of each UAV. l0 holds 0, 1, 2 and 4.
  static std::vector<Words> compute(std::string_view group, const std::string& code, Job job) {
    job.il = fmt::format("il_cs_2_0\ndcl_num_thread_per_group {}\ndcl_literal l0, 0, 1, 2, 4\n{}\nend\n", group, code);
    job.groups = std::max(job.groups, 1U);
    std::vector<Words> results;
    std::ranges::transform(run(engine(), job), std::back_inserter(results), valuesOf<std::uint32_t>);
    return results;
  }
};
INSTANTIATE_FOR(Buffers, withInterpreter(engineNames()));

TEST_P(Buffers, EachDwordIsTestedApart) {
  const auto results = compute("1", R"(dcl_raw_uav_id(0)
    dcl_struct_uav_id(1) 12
    dcl_arena_uav_id(8)
    dcl_literal l1, 16, 8, -4, 0
    uav_raw_load_id(0)_cached r0, l1.x
    uav_struct_store_id(1) mem.x_zw, l0.xw, r0.yxwx
    uav_raw_store_id(0) mem0, l1.z, l0
    uav_struct_store_id(1) mem, l0.yw, l1)",
                               {.uavs = {words({1, 2, 3, 4, 5, 6}), words(Words(6, 9))}});
  EXPECT_THAT(results[0], ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(results[1], ElementsAre(9, 6, 9, 0, 16, 8));
}

TEST_P(Buffers, SrvsAndSizes) {
  const auto results = compute("1", R"(dcl_raw_srv_id(0)
    dcl_struct_srv_id(1) 8
    dcl_raw_uav_id(0)
    srv_raw_load_id(0) r0.x, l0.w
    srv_struct_load_id(1) r0._y, l0.yx
    bufinfo_resource(1) r0.z
    bufinfo_resource(0)_uav r0.w
    uav_raw_store_id(0) mem, l0.x, r0)",
                               {.inputs = {words({1, 2}), words({3, 4, 5, 6, 7, 8})}, .uavs = {words(Words(4))}});
  EXPECT_THAT(results[0], ElementsAre(2, 6, 3, 16));
}

TEST_P(Buffers, ThreadsKnowTheirPlaceInThreeDimensions) {
  const std::string code = R"(dcl_struct_uav_id(0) 48
    dcl_literal l1, 0, 16, 32, 0
    mov r0.x, vAbsTidFlat.x
    mov r0.yzw, l1.0xyz
    uav_struct_store_id(0) mem.xyz, r0.xy, vAbsTid
    uav_struct_store_id(0) mem.xyz, r0.xz, vTidInGrp0
    uav_struct_store_id(0) mem.xyz, r0.xw, vThreadGrpId)";
  Words expected;
  for (std::uint32_t thread = 0; thread < 24 * 30; ++thread) {
    const std::uint32_t x = thread % 4, y = thread / 4 % 3, z = thread / 12 % 2, group = thread / 24;
    const std::uint32_t gx = group % 2, gy = group / 2 % 3, gz = group / 6;
    expected.insert(expected.end(), {4 * gx + x, 3 * gy + y, 2 * gz + z, 0, x, y, z, 0, gx, gy, gz, 0});
  }
  EXPECT_EQ(compute("4, 3, 2", code,
                    {.groups = 30, .gridHeight = 3, .gridDepth = 5, .uavs = {words(Words(expected.size()))}})[0],
            expected);
}

TEST_P(Buffers, TypedUavsConvertAndClip) {
  const Stream bytes{
      {device::Channel::Int8, 2}, 2, 2, 2, 0, bytesOf<std::int8_t>({1, -2, 3, 4, 9, 9, 9, 9, 5, 6, 7, 8, 9, 9, 9, 9})};
  const auto results = compute("3, 3", R"(dcl_uav_id(0)_type(2d)_fmtx(sint)
    dcl_uav_id(1)_type(1d)_fmtx(sint)
    uav_load_id(0) r0, vAbsTid.xy
    uav_store_id(0) vAbsTid.xy, r0.yx
    uav_store_id(1) vaTid0.x, r0.y)",
                               {.uavs = {bytes, words(Words(6, 9))}});
  EXPECT_EQ(bytesOf(results[0]), bytesOf<std::int8_t>({-2, 1, 4, 3, 9, 9, 9, 9, 6, 5, 8, 7, 9, 9, 9, 9}));
  EXPECT_THAT(results[1], ElementsAre(-2, 4, 0, 6, 8, 0));
}

TEST_P(Buffers, ThreadsShareADwordByteByByte) {
  const auto results = compute("8", R"(dcl_arena_uav_id(0)
    dcl_raw_uav_id(1)
    dcl_lds_id(1) 8
    dcl_literal l1, 7, 0x7C, 0, 0
    iadd r0, vTid0, l1.y
    lds_store_byte_id(1) vTid0.x, r0.x
    fence_threads_lds
    ixor r1, vTid0, l1.x
    lds_load_ubyte_id(1) r2.x, r1.x
    uav_arena_store_id(0)_size(byte) vTid0.x, r2.x
    fence_threads_memory
    if_logicalz vTid0.x
      lds_load_byte_id(1) r3.x, l1.x
      lds_load_short_id(1) r3.y, l0.w
      lds_load_ushort_id(1) r3.z, l0.w
      uav_arena_load_id(0)_size(short) r3.w, l0.z
      uav_raw_store_id(1) mem, l0.x, r3
    endif)",
                               {.uavs = {words(Words(3)), words(Words(4))}});
  EXPECT_THAT(results[0], ElementsAre(0x80818283, 0x7C7D7E7F, 0));
  EXPECT_THAT(results[1], ElementsAre(0xFFFFFF83, 0xFFFF8180, 0x8180, 0x8081));
}

TEST_P(Buffers, StructuredSharedMemory) {
  const auto results = compute("2", R"(dcl_struct_uav_id(0) 16
    dcl_lds_id(0) 4
    dcl_struct_lds_id(1) 12, 2
    iadd r0, vTid0, l0.yzww
    lds_store_vec_id(1) mem.xyz, vTid0.x, l0.x, r0
    fence_threads_lds
    ixor r1, vTid0, l0.y
    lds_load_vec_id(1) r2.xy, r1.x, l0.w
    mov r1.y, l0.x
    lds_load_id(1) r2.z, r1.xy
    uav_struct_store_id(0) mem, vTid0.x0, r2)",
                               {.uavs = {words(Words(8))}});
  EXPECT_THAT(results[0], ElementsAre(3, 5, 2, 0, 2, 4, 1, 0));
}

TEST_P(Buffers, EachAtomicGivesTheOldValue) {
  struct Example {
    const char *operation, *operands;
    std::uint32_t inUav, inShared = inUav;
  };
  // The dword starts as 6, and l1 is (3, -2, 6, 9).
  const Example examples[] = {{"add", "l1.x", 9},
                              {"sub", "l1.x", 3},
                              {"rsub", "l1.w", 3},
                              {"min", "l1.y", ~1U},
                              {"max", "l1.y", 6},
                              {"umin", "l1.y", 6},
                              {"umax", "l1.y", ~1U},
                              {"and", "l1.x", 2},
                              {"or", "l1.x", 7},
                              {"xor", "l1.x", 5},
                              {"xchg", "l1.w", 9},
                              {"inc", "l1.w", 7},
                              {"inc", "l1.z", 0},
                              {"dec", "l1.w", 5},
                              {"dec", "l1.x", 3},
                              {"cmp_xchg", "l1.w, l1.z", 9, 6},
                              {"cmp_xchg", "l1.z, l1.w", 6, 9}};
  std::string code = "dcl_raw_uav_id(0)\ndcl_lds_id(1) 4\ndcl_literal l1, 3, -2, 6, 9\n";
  Words expected;
  for (const Example& example : examples) {
    code += fmt::format(R"(uav_read_{0}_id(0) r0.y, r1.x, {1}
      lds_store_id(1) l0.x, l1.z
      lds_read_{0}_resource(1) r0.w, l0.x, {1}
      lds_load_id(1) r0.z, l0.x
      uav_raw_store_id(0) mem._yzw, r1.x, r0
      imad r1, l0.w, l0.w, r1
)",
                        example.operation, example.operands);
    expected.insert(expected.end(), {example.inUav, 6, example.inShared, 6});
  }
  code +=
      "lds_store_id(1) l0.x, l1.z\nlds_mskor_id(1) l0.x, l1.x, l1.w\nlds_load_id(1) r0.x, l0.x\n"
      "uav_read_add_id(0) r0.y, l1.y, l1.x\nuav_raw_store_id(0) mem.xy, r1.x, r0";
  expected.insert(expected.end(), {13, 0});
  EXPECT_EQ(compute("1", code, {.uavs = {words(Words(expected.size(), 6))}})[0], expected);
}

// Enough threads for tiles and for several cores, in groups that fill no vector.
TEST_P(Buffers, AnAtomicRunsOnceForEachThread) {
  constexpr std::uint32_t groups = 1001, threads = 50 * groups;
  auto results = compute("50", R"(dcl_raw_uav_id(0)
    dcl_uav_id(1)_type(1d)_fmtx(uint)
    dcl_lds_id(0) 4
    dcl_literal l1, 8, -1, 0, 0
    if_logicalz vTid0.x
      lds_store_id(0) l0.x, l0.x
    endif
    fence_threads_lds
    uav_read_add_id(0) r0.x, l0.x, l0.y
    uav_store_id(1) vaTid0.x, r0.x
    and r1, vTid0, l0.y
    if_logicalnz r1.x
      lds_inc_id(0) l0.x, l1.y
      uav_uinc_id(0) l1.x, l1.y
    endif
    fence_threads_lds
    lds_load_id(0) r2.x, l0.x
    uav_add_id(0) l0.w, r2.x)",
                         {.groups = groups, .uavs = {words(Words(3)), words(Words(threads))}});
  EXPECT_THAT(results[0], ElementsAre(threads, 25 * threads, threads / 2));
  std::ranges::sort(results[1]);
  EXPECT_EQ(results[1], iota(threads));
}

TEST_P(Buffers, ThreadsOfAFewLongGroupsKeepTheirNumbers) {
  constexpr std::uint32_t groups = 2, size = 192;
  const auto results = compute("192", R"(dcl_uav_id(0)_type(1d)_fmtx(uint)
    dcl_literal l1, 1000, 0, 0, 0
    mov r0.x, vTidInGrpFlat.x
    mov r1.x, vThreadGrpIdFlat.x
    whileloop
      break_logicalz r1.x
      iadd r0.x, r0.x, l1.x
      iadd r1.x, r1.x, l0.y_neg(xyzw)
    endloop
    uav_store_id(0) vAbsTidFlat.x, r0.x)",
                               {.groups = groups, .uavs = {words(Words(std::size_t{groups} * size))}});
  Words expected;
  for (std::uint32_t thread = 0; thread < groups * size; ++thread)
    expected.push_back(thread / size * 1000 + thread % size);
  EXPECT_EQ(results[0], expected);
}

TEST_P(Buffers, AnAddedZeroCountsWhereItsSignShows) {
  constexpr std::uint32_t minusZero = 0x80000000, infinity = 0x7F800000, one = 0x3F800000;
  const auto results = compute("1", R"(dcl_raw_uav_id(0)
    dcl_literal l1, 0.0, 0.0, 0.0, 1.0
    uav_raw_load_id(0) r0, l0.x
    whileloop
      add r0, r0, l1
      ge r1.x, r0.w, l1.w
      break_logicalnz r1.x
    endloop
    div_zeroop(infinity) r0.y, l1.w, r0.y
    ftoi r0.z, r0.z
    uav_raw_store_id(0) mem, l0.x, r0)",
                               {.uavs = {words({minusZero, minusZero, one, minusZero})}});
  EXPECT_THAT(results[0], ElementsAre(0, infinity, 1, one));
}

TEST_P(Buffers, PixelsRunAtomicsOnceToo) {
  const Job job{.il = "il_ps_2_0\ndcl_raw_uav_id(0)\ndcl_literal l0, 0, 1, 0, 0\nuav_add_id(0) l0.x, l0.y\nend",
                .pixels = {3, 1, 1001, 77},
                .uavs = {words({0})}};
  EXPECT_THAT(valuesOf<std::uint32_t>(run(engine(), job)[0]), ElementsAre(1001 * 77));
}

TEST_P(Buffers, RefusesWhatItCannotBind) {
  const std::string code = "dcl_uav_id(0)_type(1d)_fmtx(uint)\nuav_add_id(0) l0.x, l0.y";
  EXPECT_EQ(errorOf([&] { compute("1", code, {}); }), "nothing is bound to uav0");
  EXPECT_THAT(errorOf([&] { compute("1", code, {.uavs = {{.width = 1}}}); }), testing::HasSubstr("one 32-bit channel"));
}

}  // namespace
}  // namespace brcc::test
