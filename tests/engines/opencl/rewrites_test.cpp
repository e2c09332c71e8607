// What the opencl engine does to loops and long kernels leaves their results as the interpreter has them.
#include <fmt/format.h>

#include <random>

#include "engines/harness.h"

namespace brcc::test {
namespace {

using device::Channel;

class Rewrites : public EngineTest {
protected:
  static void expectAgreement(const Job& job) { EXPECT_TRUE(areEqual(run(engine(), job), interpret(job))); }
};

/// Thread by thread, `cpu` makes some of the same changes.
std::vector<std::string> rewritingEngines() {
  std::vector<std::string> names = engineNames();
  std::erase_if(names, [](const std::string& name) { return name != "opencl" && name != "threads"; });
  return names;
}
INSTANTIATE_FOR(Rewrites, rewritingEngines());

constexpr std::uint32_t threads = 37;

/// `body` finds its thread in r0.x, and leaves its result in r1.
Job jobOf(const std::string& body, device::Format format, std::uint32_t width, std::uint32_t height) {
  Stream input{format, width, height};
  std::mt19937 random;
  for (std::size_t i = 0; i < input.size(); ++i) input.bytes += static_cast<char>(random());
  return {.il = fmt::format(R"(il_ps_2_0
            dcl_input_position_interp(linear_noperspective) v0.xy__
            dcl_output_generic o0
            dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
            dcl_cb cb0[2]
            dcl_literal l0, 0, 1, 31, 0
            ftoi r0.x, v0.x
            mov r1, l0.x
            {}
            mov o0, r1
            end)",
                            body),
          .inputs = {input},
          .outputs = {{.width = threads}},
          .pixels = {0, 0, threads, 1}};
}

/// Counts r2.x from cb0[0].x to cb0[0].y, and hashes the element at the integer position that `locate` puts in r3.xy.
std::string walk(std::string_view comparison, std::string_view locate) {
  return fmt::format(R"(mov r2.x, cb0[0].x
    whileloop
      {} r2.y, r2.x, cb0[0].y
      break_logicalnz r2.y
      {}
      itof r3.xy, r3.xy
      sample_resource(0)_sampler(0) r4, r3.xy00
      imad r1, r1, l0.z, r4
      iadd r2.x, r2.x, l0.y
    endloop)",
                     comparison, locate);
}

TEST_P(Rewrites, ThreadsWalkRowsOfEveryAlignment) {
  const std::string body = walk("ige", "mov r3.x, r2.x\nmov r3.y, r0.x");
  for (const device::Format format : {device::Format{Channel::Word, 1},
                                      {Channel::Word, 2},
                                      {Channel::Int8, 1},
                                      {Channel::UInt8, 2},
                                      {Channel::UInt8, 4},
                                      {Channel::Int16, 1}}) {
    Job job = jobOf(body, format, 67, threads);
    for (const device::ConstantSlot range :
         {device::ConstantSlot{0, 67}, {3, 34}, {63, 67}, {-2U, 40}, {50, 70}, {9, 2}}) {
      job.constants = {{range}};
      expectAgreement(job);
    }
  }
}

TEST_P(Rewrites, AWalkMayPassTheEndOfAFoldedStream) {
  const std::string locate = R"(imad r5.x, r0.x, cb0[0].z, r2.x
    iadd r5.x, r5.x, cb0[0].w
    udiv r3.y, r5.x, cb0[1].x
    umod r3.x, r5.x, cb0[1].x)";
  Job job = jobOf(walk("ige", locate), {Channel::Word, 1}, 64, 9);
  for (const std::uint32_t first : {0U, 5'000'000U, -7U, 0x7FFFFF00U}) {
    job.constants = {{{first, first + 21, 17, -first}, {64}}};
    expectAgreement(job);
  }
}

TEST_P(Rewrites, AnIndexThatWrapsBetweenItsEndsIsStillClamped) {
  for (const char* comparison : {"ige", "uge"}) {
    Job job = jobOf(walk(comparison, "imad r3.x, r2.x, cb0[0].z, r0.x\nmov r3.y, l0.x"), {Channel::Word, 1}, 500, 1);
    for (const device::ConstantSlot loop :
         {device::ConstantSlot{0, 17, 20}, {0, 17, 1U << 28}, {0, 5, (1U << 30) + 1}, {-16U, 0, -3U}, {-4U, 4, 1}}) {
      job.constants = {{loop}};
      expectAgreement(job);
    }
  }
}

TEST_P(Rewrites, AnExitThatNeverChangesIsStillTaken) {
  const std::string locate = "iadd r1, r1, r2.x\nieq r5.x, r0.x, cb0[0].z\nbreak_logicalnz r5.x\nmov r3.xy, r2.x";
  Job job = jobOf(walk("ige", locate), {}, 9, 9);
  job.constants = {{{2, 8, 5}}};
  expectAgreement(job);
}

TEST_P(Rewrites, ShortLoopsFromAThreadsOwnStartAreWrittenOut) {
  // The last two start where the counter or its bound is negative, or wraps.
  for (const auto& [first, count] : {std::pair(0U, 4U), {3, 9}, {5, 0}, {1, 500}, {-40U, 6}, {0x7FFFFFC0, 6}}) {
    for (const char* comparison : {"ige", "uge"}) {
      const std::string body = fmt::format(R"(dcl_literal l1, {}, {}, 3, 0
        imad r2.x, r0.x, l1.z, l1.x
        iadd r2.z, r2.x, l1.y
        whileloop
          {} r2.y, r2.x, r2.z
          break_logicalnz r2.y
          itof r3.x, r2.x
          sample_resource(0)_sampler(0) r4, r3.x000
          imad r1, r1, l0.z, r4
          iadd r2.x, r2.x, l0.y
        endloop)",
                                           static_cast<int>(first), count, comparison);
      const Job job = jobOf(body, {Channel::Word, 1}, 100, 1);
      Watcher watcher;
      EXPECT_TRUE(areEqual(run(engine(), *watcher.load(engine(), job), job), interpret(job)));
      if (first < 4) {
        EXPECT_EQ(watcher.passes.contains("unroll-short-loops"), count < 500) << first << comparison;
      }
    }
  }
}

TEST_P(Rewrites, BranchesMayNestDeeperThanADriverAllows) {
  constexpr unsigned depth = 300;
  std::string body = "imul r0.x, r0.x, cb0[0].x\n";
  for (unsigned i = 0; i < depth; ++i) {
    body += fmt::format(R"(dcl_literal l{0}, {0}, {0}.0, 0, 0
      ilt r2.x, r0.x, l{0}.x
      if_logicalnz r2.x
        sample_resource(0)_sampler(0) r1, l{0}.yzzz
      else
      )",
                        i + 1);
  }
  for (unsigned i = 0; i < depth; ++i) body += "endif\n";
  Job job = jobOf(body, {Channel::Word, 1}, depth, 1);
  job.constants = {{{9}}};
  expectAgreement(job);
}

}  // namespace
}  // namespace brcc::test
