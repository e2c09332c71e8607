// The check engine is the reference for the others, so its results are compared with values worked out by hand.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cfenv>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "core/il/spelling.h"
#include "runtime/engines/check/check_device.h"
#include "runtime/lift/module.h"

namespace brcc::check {
namespace {

using device::ConstantSlot;
using testing::ElementsAre;
using testing::HasSubstr;
using Slots = std::vector<ConstantSlot>;

constexpr float inf = INFINITY, nan = NAN;

ConstantSlot f(float x, float y, float z, float w) { return std::bit_cast<ConstantSlot>(std::array{x, y, z, w}); }
ConstantSlot f(float x) { return f(x, x, x, x); }
ConstantSlot i(int x, int y, int z, int w) { return std::bit_cast<ConstantSlot>(std::array{x, y, z, w}); }
ConstantSlot i(int x) { return i(x, x, x, x); }
ConstantSlot d(double x) { return std::bit_cast<ConstantSlot>(std::array{x, x}); }

class Check : public testing::Test {
protected:
  /// Runs `code` with `constants` in cb0 and the 3 x 2 floats 1 to 6 in i0, and returns the 8 slots of g[].
  Slots run(const std::string& head, const std::string& code, device::Launch launch, const Slots& constants = {}) {
    const float texels[] = {1, 2, 3, 4, 5, 6};
    const auto input = device_->allocate(sizeof texels), global = device_->allocate(8 * sizeof(ConstantSlot));
    std::memcpy(input->hostData(), texels, sizeof texels);
    const device::View view = device::View::rectangle(input.get(), 0, 3, 2, 3, {.lanes = 1});
    const std::span<const ConstantSlot> buffer = constants;
    launch.inputs = {&view, 1};
    launch.constants = {&buffer, 1};
    launch.global = {global.get(), 0, 8, 1, 8};
    testing::internal::CaptureStderr();
    device_
        ->load(lift::Module(head + "dcl_cb cb0[3]\ndcl_resource_id(0)_type(2d,unnorm)\ndcl_literal l0, 0, 1, 2, 4\n" +
                            "; line 7 of \"k.br\"\n" + code + "\nend"),
               {})
        ->launch(launch);
    reports_ = testing::internal::GetCapturedStderr();
    Slots result(8);
    std::memcpy(result.data(), global->hostData(), global->size());
    return result;
  }

  ConstantSlot once(const std::string& code, const Slots& constants = {}) {
    return run("il_ps_2_0\n", code, {.threads = Box::rectangle(0, 0, 1, 1)}, constants)[0];
  }

  /// Lane x of each slot, after two groups of four threads.
  std::vector<int> inGroups(const std::string& code, bool hasLockstep = false) {
    const std::string head = fmt::format("il_cs_2_0\n; {}\n", hasLockstep ? "" : il::spelling::noLockstepMark);
    std::vector<int> lanes;
    for (const ConstantSlot& slot :
         run(head + "dcl_num_thread_per_group 4\ndcl_lds_size_per_thread 4\ndcl_lds_id(0) 16\n", code, {.groups = 2}))
      lanes.push_back(static_cast<int>(slot[0]));
    return lanes;
  }

  std::unique_ptr<device::Device> device_ = makeDevice();
  std::string reports_;
};

struct Example {
  const char* opcode;
  Slots sources;
  ConstantSlot result;
};

const Example integerExamples[] = {
    {"iadd", {i(1, -1, INT_MAX, 0), i(1)}, i(2, 0, INT_MIN, 1)},
    {"inegate", {i(1, -1, INT_MIN, 0)}, i(-1, 1, INT_MIN, 0)},
    {"imad", {i(3, -3, 65536, 0), i(65536), i(1)}, i(196609, -196607, 1, 1)},
    {"imul_high", {i(-1, 65536, INT_MIN, 3), i(2, 65536, 2, 3)}, i(-1, 1, -1, 0)},
    {"umul_high", {i(-1, 65536, INT_MIN, 3), i(2, 65536, 2, 3)}, i(1, 1, 1, 0)},
    {"udiv", {i(7, -1, 7, 0), i(2, 2, 0, 5)}, i(3, INT_MAX, -1, 0)},
    {"umod", {i(7, -1, 7, 0), i(2, 10, 0, 5)}, i(1, 5, -1, 0)},
    {"imin", {i(-1, 1, 5, 0), i(1)}, i(-1, 1, 1, 0)},
    {"umax", {i(-1, 1, 5, 0), i(1)}, i(-1, 1, 5, 1)},
    {"ilt", {i(-1, 1, 5, 0), i(1)}, i(-1, 0, 0, -1)},
    {"uge", {i(-1, 1, 5, 0), i(1)}, i(-1, -1, -1, 0)},
    {"ishl", {i(3), i(0, 1, 31, 33)}, i(3, 6, INT_MIN, 6)},
    {"ishr", {i(-8), i(0, 1, 31, 33)}, i(-8, -4, -1, -4)},
    {"ushr", {i(-8), i(0, 1, 31, 32)}, i(-8, INT_MAX - 3, 1, -8)},
    {"cmov_logical", {f(0, -0.0F, 1, 0), i(1), i(2)}, i(2, 1, 1, 2)},
    {"ftoi", {f(-1.9F, 3e9F, -inf, nan)}, i(-1, INT_MAX, INT_MIN, 0)},
    {"ftou", {f(-1.9F, 0x1p31F, 5e9F, nan)}, i(0, INT_MIN, -1, 0)},
    {"utof", {i(-1, 16777217, 16777219, 1)}, f(0x1p32F, 16777216, 16777220, 1)},
};

const Example floatExamples[] = {
    {"mul", {f(0, -0.0F, 2, inf), f(inf, nan, 3, 0)}, f(0, 0, 6, 0)},
    {"mul_ieee", {f(-0.0F, 2, FLT_MIN, inf), f(1, 3, 0.5F, -1)}, f(-0.0F, 6, 0x1p-127F, -inf)},
    {"mad_ieee", {f(1 + 0x1p-23F), f(1 - 0x1p-23F), f(-1)}, f(-0x1p-46F)},
    {"div", {f(1, -1, 6, 0), f(0, 0, 3, 0)}, f(FLT_MAX, -FLT_MAX, 2, FLT_MAX)},
    {"div_zeroop(infinity)", {f(1, -1, 6, 1), f(0, 0, 3, -0.0F)}, f(inf, -inf, 2, -inf)},
    {"div_zeroop(zero)", {f(1), f(0, 2, 4, 8)}, f(0, 0.5F, 0.25F, 0.125F)},
    {"mod", {f(7, -7, 7, 1), f(4, 4, 0, 2)}, f(3, -3, 7, 1)},
    {"ne", {f(nan, 0, 1, 2), f(nan, -0.0F, 1, 1)}, i(-1, 0, 0, -1)},
    {"ge", {f(nan, 0, 1, 2), f(1)}, i(0, 0, -1, -1)},
    {"min", {f(nan, 1, 0, -0.0F), f(2, nan, -0.0F, 0)}, f(2, 1, -0.0F, -0.0F)},
    {"max", {f(nan, 1, 0, -0.0F), f(2, nan, -0.0F, 0)}, f(2, 1, 0, 0)},
    {"clamp", {f(-5, 1, 5, nan), f(0), f(2)}, f(0, 1, 2, 0)},
    {"lrp", {f(0, 1, 0.25F, 2), f(8), f(4)}, f(4, 8, 5, 12)},
    {"sgn", {f(-3, -0.0F, 2, nan)}, f(-1, 0, 1, 1)},
    {"rnd", {f(-1.5F, 0.5F, 2.5F, 2.4F)}, f(-1, 1, 3, 2)},
    {"round_nearest", {f(-1.5F, 0.5F, 2.5F, 2.6F)}, f(-2, 0, 2, 3)},
    {"round_plusinf", {f(-1.5F, 0.5F, 2, -0.5F)}, f(-1, 1, 2, -0.0F)},
    {"frc", {f(-0.25F, 2.5F, 3, -1e-20F)}, f(0.75F, 0.5F, 0, 1 - 0x1p-24F)},
    {"exp_vec", {f(0, 3, -1, -inf)}, f(1, 8, 0.5F, 0)},
    {"log_vec", {f(1, 8, 0.5F, 0)}, f(0, 3, -1, -inf)},
    {"rsq_vec", {f(4, 0.25F, 0, inf)}, f(0.5F, 2, inf, 0)},
    {"rcp", {f(1, 1, 1, 4)}, f(0.25F)},
    {"ln", {f(1, 1, 1, 0)}, f(-FLT_MAX)},
    {"pow", {f(1, 1, 1, 3), f(1, 1, 1, 2)}, f(9)},
    {"sincos", {f(1, 1, 1, 0)}, f(1, 0, 0, 0)},
    {"dp3_ieee", {f(1, 2, 3, 4), f(10)}, f(60)},
    {"dp2add", {f(1, 2, 3, 4), f(10), f(0, 0, 5, 0)}, f(35)},
    {"dist", {f(4, 5, 1, 1), f(1)}, f(5)},
    {"crs", {f(1, 2, 3, 9), f(4, 5, 6, 9)}, f(-3, 6, -3, 0)},
    {"cmov", {f(0, -0.0F, 1, 2), f(7)}, f(0, 0, 7, 7)},
    {"cmp_relop(gt)_cmpval(0.5)", {f(0, 0.5F, 1, nan), f(1), f(2)}, f(2, 2, 1, 2)},
    {"add_d2_sat", {f(-3, 0, 3, nan), f(1)}, f(0, 0.5F, 1, 0)},
};

const Example doubleExamples[] = {
    {"dadd", {d(1), d(0x1p-40)}, d(1 + 0x1p-40)}, {"dmad", {d(1 + 0x1p-52), d(1 - 0x1p-52), d(-1)}, d(-0x1p-104)},
    {"dlt", {d(1), d(1 + 0x1p-52)}, i(-1)},       {"d2f", {d(1e300)}, f(inf)},
    {"f2d", {f(0.5F, 1, 1, 1)}, d(0.5)},          {"dfrac", {d(-0.25)}, d(0.75)},
    {"dldexp", {d(3), i(-2)}, d(0.75)},           {"dfrexp", {d(-6)}, {0, 3, d(-0.75)[0], d(-0.75)[1]}},
};

TEST_F(Check, ComputesEachKindOfInstruction) {
  for (const auto examples : {std::span<const Example>(integerExamples), {floatExamples}, {doubleExamples}}) {
    for (const auto& [opcode, sources, result] : examples) {
      std::string code = fmt::format("{} g[0]", opcode);
      for (std::size_t n = 0; n < sources.size(); ++n) code += fmt::format(", cb0[{}]", n);
      EXPECT_EQ(once(code, sources), result) << opcode;
    }
  }
}

TEST_F(Check, AppliesSwizzlesModifiersAndMasks) {
  EXPECT_EQ(once("mov g[0], cb0[0].w01x_neg(xz)", {f(1, 2, 3, 4)}), f(-4, 0, -1, 1));
  EXPECT_EQ(once("mov g[0], cb0[0]_invert_bx2_abs", {f(1, 2, 0, 0.5F)}), f(1, 3, 1, 0));
  EXPECT_EQ(once("mov g[0], cb0[0]_divcomp(z)", {f(8, 4, 2, 6)}), f(4, 2, 2, 6));
  EXPECT_EQ(once("iadd g[0], l0, l0_neg(yw)"), i(0, 0, 4, 0));
  EXPECT_EQ(once("iadd g[0], l0.x, cb0[0]_abs_neg(y)", {i(-1, INT_MIN + 3, 5, 0)}), i(INT_MAX, -3, 5, 0));
  EXPECT_EQ(once("dadd g[0], cb0[0]_abs, cb0[0]_neg(y)", {d(-1.1)}), d(2.2));
  EXPECT_EQ(once("mov r0, cb0[0]\nmov r0.x0_1, r0.yxwz\nmov g[0], r0", {f(5, 6, 7, 8)}), f(6, 0, 7, 1));
  EXPECT_EQ(once("mov g[0], cb0[l0.w + 1]", {f(1)}), i(0));
}

TEST_F(Check, FetchesTexels) {
  EXPECT_EQ(once("sample_resource(0)_sampler(0) g[0], cb0[0]", {f(1.9F, 1, 0, 0)}), f(5));
  EXPECT_EQ(once("sample_resource(0)_sampler(0)_aoffimmi(-1,1,0) g[0], cb0[0]", {f(1.5F, 0.5F, 0, 0)}), f(4));
  EXPECT_EQ(once("load_resource(0) g[0], l0.zy"), f(6));
  EXPECT_EQ(once("load_resource(0) g[0], l0.wx"), i(0));
  EXPECT_EQ(reports_, "");
}

TEST_F(Check, FollowsControlFlow) {
  // Threads 1 and 2 fall through to the default, thread 5 returns early, and thread 4 subtracts 1 afterwards.
  EXPECT_THAT(inGroups("call 1\nieq r1, vaTid0, l0.w\niadd r0, r0, r1\nmov g[vaTid0.x], r0\nendmain\nfunc 1\n"
                       "switch vaTid0\ncase 0\nbreak\ncase 1\niadd r0, r0, l0.w\ncase 2\niadd r0, r0, l0.z\ndefault\n"
                       "iadd r0, r0, l0.y\nbreak\ncase 5\nret_dyn\nendswitch\nishl r0, r0, l0.y\nret"),
              ElementsAre(0, 14, 6, 2, 1, 0, 2, 2));
  // The sum of the odd numbers up to the thread's.
  EXPECT_THAT(inGroups("whileloop\nige r2, r1, vaTid0\nbreak_logicalnz r2\niadd r1, r1, l0.y\nand r2, r1, l0.y\n"
                       "if_logicalz r2\ncontinue\nelse\niadd r0, r0, r1\nendif\nendloop\nmov g[vaTid0.x], r0"),
              ElementsAre(0, 1, 1, 4, 4, 9, 9, 16));
}

TEST_F(Check, CountsInstructions) {
  inGroups("if_logicalz vaTid0\nnop\nnop\nendif");
  EXPECT_EQ(device_->instructionsExecuted(), 8 + 3);
}

TEST_F(Check, SharesMemoryWithinAGroup) {
  EXPECT_THAT(inGroups("lds_write_vec mem0.x, vaTid0\nfence_threads_lds\nixor r0.x0, vTid0, l0.y\n"
                       "lds_read_vec r1, r0\nmov g[vaTid0.x], r1"),
              ElementsAre(1, 0, 3, 2, 5, 4, 7, 6));
  EXPECT_EQ(reports_, "");
  EXPECT_THAT(inGroups("ixor r0, vTid0, l0.z\nishl r0, r0, l0.z\nlds_store_id(0) r0, vaTid0\nfence_threads_lds\n"
                       "ishl r0, vTid0, l0.z\nlds_load_id(0) g[vaTid0.x], r0"),
              ElementsAre(2, 3, 0, 1, 6, 7, 4, 5));
  EXPECT_EQ(reports_, "");
}

TEST_F(Check, NotesAClampedGatherOncePerLine) {
  const std::string sample = "sample_resource(0)_sampler(0) g[0], cb0[0]\n";
  EXPECT_EQ(once(sample + sample, {f(1, 2, 0, 0)}), f(5));
  EXPECT_EQ(
      reports_,
      "k.br:7: note: thread (0, 0): the gather at i0[2][1] is outside its stream of size [2][3], and was clamped; "
      "swapping the indices would fit: a stream of {width, height} is indexed [y][x]\n");
  once(sample, {f(-1)});
  EXPECT_EQ(reports_, "");
  once(sample, {f(900)});
  EXPECT_THAT(reports_, HasSubstr("i0[900][900]"));
  once("; line 8\nimin r0.x, cb0[0], l0.w ; gather index", {i(-1)});
  EXPECT_EQ(reports_,
            "k.br:8: note: thread (0, 0): the gather at [-1] is outside its stream of size [5], and was clamped\n");
}

TEST_F(Check, ReportsEachKindOfFault) {
  const std::pair<const char*, const char*> faults[] = {
      {"mov g[vaTid0.x + 1], l0", "k.br:7: warning: thread 3 of group 1: a scatter is out of range at g[8]"},
      {"mov g[0], vaTid0", "thread 1 of group 0: race on a scatter: stores to g[0], where thread 0 of group 0 stored"},
      {"mov g[0], vTGroupid0\nfence_threads", "thread 0 of group 1: race on a scatter: stores to g[0]"},
      {"dcl_indexed_temp_array x0[2]\nmov x0[vTid0.x], l0", "thread 2 of group 0: a local array's index is out of"},
      {"lds_read_vec r0, l0.wx", "a shared access is out of range"},
      {"ishl r0, vaTid0, l0.z\nlds_store_id(0) r0, l0", "thread 0 of group 1: a shared access is out of range"},
      {"lds_read_vec r0, l0.xx", "reads shared memory that is uninitialised"},
      {"lds_write_vec mem0, l0\nlds_read_vec r0, l0.xx",
       "thread 1 of group 0: race on shared memory: reads dword 0 of thread 0, which thread 0"},
      {"lds_store_id(0) l0, vTid0", "race on shared memory: writes dword 0, which thread 0 of group 0 writes"},
      {"lds_write_vec mem0, l0\nfence_threads\nlds_read_vec r0, l0.zx\nlds_write_vec mem0, l0.y",
       "thread 2 of group 0: race on shared memory: writes dword 0 of thread 2, which thread 0 of group 0 reads"},
      {"if_logicalnz vTid0\nfence_threads\nendif", "waits at a barrier that thread 0 of group 0 does not reach"},
  };
  for (const auto& [code, message] : faults) {
    device_ = makeDevice();
    inGroups(code);
    EXPECT_THAT(reports_, HasSubstr(message)) << code;
  }
}

TEST_F(Check, KnowsAtomicsFromRaces) {
  const std::string start = "lds_store_id(0) l0.x, l0.x\nfence_threads_lds\nlds_add_id(0) l0.x, l0.y\n";
  const std::string load = "lds_load_id(0) r0.x, l0.x\nmov g[vaTid0.x], r0";
  EXPECT_THAT(inGroups(start + "fence_threads_lds\n" + load), testing::Each(4));
  EXPECT_EQ(reports_, "");
  inGroups(start + load);
  EXPECT_THAT(reports_, HasSubstr("race on shared memory"));

  const auto buffer = device_->allocate(4);
  const device::View uav = device::View::rectangle(buffer.get(), 0, 1, 1, 1, {.lanes = 1});
  const device::Launch launch{.threads = Box::rectangle(0, 0, 4, 1), .uavs = {&uav, 1}};
  run("il_ps_2_0\ndcl_raw_uav_id(0)\n", "uav_add_id(0) l0.x, l0.y", launch);
  EXPECT_EQ(reports_, "");
  run("il_ps_2_0\ndcl_raw_uav_id(0)\n", "uav_raw_store_id(0) mem.x, l0.x, l0\nuav_add_id(0) l0.x, l0.y", launch);
  EXPECT_THAT(reports_, HasSubstr("stores to uav0[0], where thread (0, 0) stored a different value"));
}

TEST_F(Check, ReportsAnExchangeOnlyWhereAWavefrontIsDivided) {
  const std::string store = "lds_write_vec mem0.x, vaTid0\n";
  const std::string load = "ixor r0.x0, vTid0, l0.y\nlds_read_vec g[vaTid0.x].x, r0\n";
  const std::string inFirstHalf = "ult r1, vTid0, l0.z\nif_logicalnz r1\n";
  EXPECT_THAT(inGroups(store + load, true), ElementsAre(1, 0, 3, 2, 5, 4, 7, 6));
  EXPECT_EQ(reports_, "");
  inGroups(inFirstHalf + store + "endif\n" + inFirstHalf + load + "endif", true);
  EXPECT_EQ(reports_, "");
  inGroups(inFirstHalf + store + load + "endif", true);
  EXPECT_THAT(reports_, testing::AllOf(HasSubstr("race on shared memory"), HasSubstr("lockstep")));
  run("il_cs_2_0\ndcl_num_thread_per_group 128\n", "if_logicalz vTid0\nmov g[0], l0\nendif\nmov r0, g[0]",
      {.groups = 1});
  EXPECT_THAT(reports_, HasSubstr("thread 64 of group 0: race on a scatter: reads g[0], which thread 0"));
}

TEST_F(Check, RoundsToNearestWhateverTheHostChose) {
  std::fesetround(FE_UPWARD);
  const ConstantSlot sum = once("dcl_literal l1, 0.7, 1.0, 0, 0\nadd g[0], l1.xyyy, cb0[0]", {{0, 1, 1, 1}});
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sum, f(0.7F, 1, 1, 1));
}

TEST_F(Check, IsSilentAboutHarmlessStores) {
  inGroups("mov g[0], l0\nlds_store_id(0) l0, l0.y");
  EXPECT_EQ(reports_, "");
  inGroups("mov g[vaTid0.x], l0\nfence_threads_memory\nixor r0, vaTid0, l0.y\nmov g[r0.x], vaTid0");
  EXPECT_EQ(reports_, "");
}

}  // namespace
}  // namespace brcc::check
