// Threads of a wavefront that exchange values with no barrier, against a model of a SIMD machine.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bitset>
#include <numeric>
#include <random>

#include "engines/harness.h"
#include "runtime/device/shader.h"
#include "runtime/lift/kernel.h"

namespace brcc::test {
namespace {

constexpr unsigned width = 64;
using Lanes = std::array<std::uint32_t, width>;
using Mask = std::bitset<width>;

/// Each wavefront keeps to its own 64 words of each memory.
struct Wavefront {
  unsigned number = 0;  ///< In the launch. A group has two.
  Lanes value{};
  std::array<Lanes, 3> memories{};  ///< `g[]`, a shared array and the slices.
  Mask active = ~Mask(), continued, returned;
};

/// IL, and what it does. r0.x is the value; r9 has the lane, the wavefront's first thread in the group and in the
/// launch, and the thread in the launch.
struct Code {
  std::string il;
  std::function<void(Wavefront&)> run = [](Wavefront&) {};
};

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Code block(unsigned depth, bool isInLoop) {
    Code code;
    for (unsigned count = 2 + random_() % 3; count != 0; --count) {
      const Code next = statement(depth, isInLoop);
      code = {code.il + next.il, [first = code.run, second = next.run](Wavefront& wave) {
                first(wave);
                second(wave);
              }};
    }
    return code;
  }

private:
  static void eachActive(const Wavefront& wave, auto action) {
    for (unsigned lane = 0; lane < width; ++lane)
      if (wave.active[lane]) action(lane);
  }

  std::string literal(std::uint32_t x, std::uint32_t y, std::string& il) {
    il += fmt::format("dcl_literal l{}, {}, {}, 0, 0\n", ++literals_, x, y);
    return fmt::format("l{}", literals_);
  }

  Code access() {
    const unsigned memory = random_() % 3, factor = random_() % 2 == 0 ? 1 : 2 * (random_() % 32) + 1;
    const unsigned addend = random_() % 3 == 0 ? 0 : random_() % width, kind = random_() % 3;
    const auto other = [=](unsigned lane) { return (lane * factor + addend) % width; };
    std::string il;
    il += fmt::format("imad r1.x, r9.x, {0}.x, {0}.y\nand r1.x, r1.x, l0.x\n", literal(factor, addend, il));
    il += fmt::format("iadd r1.x0, r1.x, r9.{}\n", memory == 0 ? 'z' : 'y');
    if (memory == 1) il += "ishl r1.x, r1.x, l0.z\n";
    if (kind == 0) {
      constexpr std::array loads{"mov r2.x, g[r1.x].x", "lds_load_id(1) r2.x, r1.x", "lds_read_vec r2.x, r1.xy"};
      return {il + loads[memory] + "\nimad r0.x, r0.x, l0.w, r2.x\n", [=](Wavefront& wave) {
                eachActive(wave, [&](unsigned lane) {
                  wave.value[lane] = wave.value[lane] * 5 + wave.memories[memory][other(lane)];
                });
              }};
    }
    if (kind == 1 && memory == 0) {
      return {il + "mov g[r9.w].x, g[r1.x].x\n", [=](Wavefront& wave) {
                const Lanes before = wave.memories[0];
                eachActive(wave, [&](unsigned lane) { wave.memories[0][lane] = before[other(lane)]; });
              }};
    }
    const bool adds = kind == 1 && memory == 1;
    constexpr std::array stores{"mov g[r1.x].x, r0.x\n", "lds_store_id(1) r1.x, r0.x\n", "lds_write_vec mem.x, r0.x\n"};
    return {il + (adds ? "lds_add_id(1) r1.x, r0.x\n" : stores[memory]), [=](Wavefront& wave) {
              eachActive(wave, [&](unsigned lane) {
                std::uint32_t& word = wave.memories[memory][memory == 2 ? lane : other(lane)];
                word = (adds ? word : 0) + wave.value[lane];
              });
            }};
  }

  /// Leaves it in r3.x. It differs between groups, wavefronts or lanes, or with the value.
  std::function<Mask(const Wavefront&)> condition(std::string& il) {
    const bool isOfValue = random_() % 4 == 0;
    const std::uint32_t bit = isOfValue ? 4 : std::array{128U, 64U, 64U, 32U, 1U}[random_() % 5];
    il += fmt::format("and r3.x, {}, {}.x\n", isOfValue ? "r0.x" : "r9.w", literal(bit, 0, il));
    return [=](const Wavefront& wave) {
      Mask holds;
      eachActive(wave, [&](unsigned lane) {
        holds[lane] = ((isOfValue ? wave.value[lane] : wave.number * width + lane) & bit) != 0;
      });
      return holds;
    };
  }

  Code branch(unsigned depth, bool isInLoop) {
    std::string il;
    const auto holds = condition(il);
    const Code first = block(depth, isInLoop), second = random_() % 2 == 0 ? block(depth, isInLoop) : Code{};
    return {il + "if_logicalnz r3.x\n" + first.il + "else\n" + second.il + "endif\n", [=](Wavefront& wave) {
              const Mask others = wave.active & ~holds(wave);
              wave.active &= ~others;
              first.run(wave);
              const Mask ended = std::exchange(wave.active, others);
              second.run(wave);
              wave.active |= ended;
            }};
  }

  /// Two rounds, or three for the threads that meet a condition.
  Code loop(unsigned depth) {
    std::string il;
    const auto holds = condition(il);
    const Code body = block(depth, true);
    il += fmt::format("umin r{0}.x, r3.x, l0.y\niadd r{0}.x, r{0}.x, l0.z\n", 10 + depth);
    il += fmt::format("whileloop\nbreak_logicalz r{0}.x\niadd r{0}.x, r{0}.x, l0.y_neg(x)\n", 10 + depth);
    return {il + body.il + "endloop\n", [=](Wavefront& wave) {
              const Mask entered = wave.active, longer = holds(wave), outerContinued = wave.continued;
              for (int round = 0; round < 3; ++round) {
                if (round == 2) wave.active &= longer;
                wave.continued = {};
                body.run(wave);
                wave.active |= wave.continued;
              }
              wave.active = entered & ~wave.returned;
              wave.continued = outerContinued;
            }};
  }

  Code jump(bool isInLoop) {
    std::string il;
    const auto holds = condition(il);
    const unsigned kind = isInLoop ? random_() % 3 : 0;
    return {il + std::array{"ret", "break", "continue"}[kind] + "_logicalnz r3.x\n", [=](Wavefront& wave) {
              const Mask jumping = holds(wave);
              if (kind != 1) (kind == 0 ? wave.returned : wave.continued) |= jumping;
              wave.active &= ~jumping;
            }};
  }

  Code statement(unsigned depth, bool isInLoop) {
    const unsigned choice = random_() % 12;
    if (choice == 0 && (isInLoop || random_() % 3 == 0)) return jump(isInLoop);
    if (choice > 4 || depth == 0) return access();
    return choice > 2 ? loop(depth - 1) : branch(depth - 1, isInLoop);
  }

  std::mt19937 random_;
  unsigned literals_ = 0;
};

class Lockstep : public EngineTest {
protected:
  /// The words of `g[]`, which has one for each thread and starts as 0, 1, 2 and so on.
  static std::vector<std::uint32_t> runGroups(const std::string& code, std::uint32_t groups, unsigned lanes = 1) {
    std::vector<std::uint32_t> words(std::size_t{groups} * 2 * width * lanes);
    std::iota(words.begin(), words.end(), 0);
    Job job{
        "il_cs_2_0\ndcl_num_thread_per_group 128\ndcl_lds_size_per_thread 4\ndcl_lds_id(1) 512\n"
        "dcl_literal l0, 63, 1, 2, 5\n" +
        code + "end\n"};
    job.global = {{.lanes = static_cast<std::uint8_t>(lanes)}, groups * 2 * width, 1, 0, 0, bytesOf(words)};
    job.groups = groups;
    return valuesOf<std::uint32_t>((GetParam() == "check" ? interpret(job) : run(engine(), job)).back());
  }
};
INSTANTIATE_FOR(Lockstep, withInterpreter(engineNames()));

TEST_P(Lockstep, RandomExchangesAgreeWithASimdMachine) {
  const std::string start =
      "and r9.x, vTid0, l0.x\nixor r9.y, vTid0, r9.x\nixor r9.z, vaTid0, r9.x\nmov r9.w, vaTid0\nmov r0.x, vaTid0\n"
      "lds_write_vec mem.x, l0.y\nishl r1.x, vTid0, l0.z\nlds_store_id(1) r1.x, l0.z\ncall 1\n"
      "ixor g[r9.w].x, g[r9.w].x, r0.x\nendmain\nfunc 1\n";
  const char* wanted = std::getenv("BRCC_LOCKSTEP_SEEDS");
  const unsigned seeds = wanted != nullptr ? std::stoi(wanted) : GetParam() == "opencl" ? 6 : 25;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const Code code = Generator(seed).block(2, false);
    std::vector<std::uint32_t> expected;
    for (unsigned number = 0; number < 4; ++number) {
      Wavefront wave{number};
      std::iota(wave.value.begin(), wave.value.end(), number * width);
      wave.memories[0] = wave.value;
      wave.memories[1].fill(2);
      wave.memories[2].fill(1);
      code.run(wave);
      std::ranges::transform(wave.memories[0], wave.value, std::back_inserter(expected), std::bit_xor());
    }
    ASSERT_EQ(runGroups(start + code.il + "ret\n", 2), expected) << "seed " << seed << '\n' << code.il;
  }
}

TEST_P(Lockstep, NeighboursTransposeWhatTheyRead) {
  const std::vector<std::uint32_t> words = runGroups(
      "lds_write_vec mem, g[vaTid0.x]\nixor r1.x0, vTid0, l0.x\nlds_read_vec_neighborExch g[vaTid0.x].xy_w, r1\n", 1,
      4);
  for (unsigned thread = 0; thread < 128; ++thread) {
    for (unsigned lane = 0; lane < 4; ++lane) {
      const unsigned owner = (thread / 4 * 4 + lane) ^ 63;
      ASSERT_EQ(words[4 * thread + lane], lane == 2 ? 4 * thread + lane : 4 * owner + thread % 4) << thread;
    }
  }
}

int barriersFor(const std::string& code, std::string_view mark = "") {
  const lift::Shader shader = lift::lift(device::readShader(
      fmt::format("il_cs_2_0\n{}\ndcl_num_thread_per_group 64\ndcl_raw_uav_id(0)\ndcl_raw_uav_id(1)\ndcl_cb cb0[1]\n"
                  "dcl_lds_size_per_thread 8\ndcl_literal l0, 1, 2, 4, 16\n{}\nend",
                  mark, code)));
  const ir::Function function = lift::specialise(shader, {shader, device::Format{}}).function;
  int barriers = 0;
  function.walk(ir::Function::entry, [&](ir::Value value) { barriers += function[value].op == ir::Op::Barrier; });
  return barriers;
}

TEST(LockstepCosts, OnlyPossibleExchangesGetBarriers) {
  const std::string reversal = "ixor r0, vaTid0, l0.x\nmov g[vaTid0.x], g[r0.x]";
  EXPECT_EQ(barriersFor(reversal), 1);
  EXPECT_EQ(barriersFor(reversal, "; no lockstep: threads exchange values only across barriers"), 0);
  EXPECT_EQ(barriersFor("imad r0, vaTid0, l0.y, cb0[0]\nadd g[r0.x + 1], g[r0.x], g[r0.x + 1]\nmov g[r0.x], l0"), 0);
  EXPECT_EQ(barriersFor("imad r0, vaTid0, l0.y, cb0[0]\nmov g[r0.x + 2], g[r0.x]"), 1);
  EXPECT_EQ(
      barriersFor("imad r0, vaTid0, l0.z, cb0[0]\nuav_raw_load_id(0) r1.x, r0\nuav_raw_store_id(0) mem.x, r0, r1"), 0);
  EXPECT_EQ(barriersFor("uav_raw_load_id(0) r1, cb0[0]\nimul r0, vaTid0, l0.w\nuav_raw_store_id(1) mem, r0, r1"), 0);
  EXPECT_EQ(barriersFor("lds_write_vec mem, l0\nlds_write_vec_lOffset(4) mem, l0\nfence_threads_lds\n"
                        "lds_read_vec g[vaTid0.x], cb0[0]"),
            1);
  EXPECT_EQ(barriersFor("uav_add_id(0) cb0[0], l0\nuav_add_id(0) cb0[0].y, l0"), 0);
}

}  // namespace
}  // namespace brcc::test
