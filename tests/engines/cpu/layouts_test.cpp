// What the cpu engine does with large kernels, and with those for which it tries several layouts.
#include "engines/harness.h"
#include "engines/random_job.h"

namespace brcc::test {
namespace {

class Layouts : public EngineTest {};
INSTANTIATE_FOR(Layouts, std::vector<std::string>({"cpu", "threads", engineNames()[BROOK_ENGINE_OPENCL]}));

TEST_P(Layouts, LargeRandomShadersAgree) {
  for (const std::uint32_t seed : seeds(6)) {
    const Job job = randomJob(seed, {.isLarge = true});
    ASSERT_TRUE(areEqual(run(engine(), job), interpret(job))) << "seed " << seed << "\n" << job.il;
  }
}

/// Sums the first `i0` elements of each thread's row of `i1`.
constexpr const char* unevenSums = R"(il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_usage(generic) o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_resource_id(1)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_literal l0, 0, 1, 0, 0
sample_resource(0)_sampler(0) r0.x, v0.xy00
mov r1, l0.x
ftoi r1.y, v0.x
whileloop
ige r2.x, r1.x, r0.x
break_logicalnz r2.x
itof r2, r1
sample_resource(1)_sampler(0) r2.x, r2.xy00
add r1.z, r1.z, r2.x
iadd r1.x, r1.x, l0.y
endloop
mov o0, r1.z
end
)";

TEST_P(Layouts, ALaunchThatIsTunedIsWhole) {
  constexpr std::uint32_t threads = 100'003, width = 37;
  std::vector<std::uint32_t> lengths(threads);
  std::vector<float> terms(std::size_t{threads} * width), sums(threads);
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = 1 / static_cast<float>(i % 1009 + 1);
  for (std::uint32_t i = 0; i < threads; ++i) {
    lengths[i] = i % 97 == 0 ? 900 : i % 11;
    for (std::uint32_t j = 0; j < lengths[i]; ++j) sums[i] += terms[i * width + std::min(j, width - 1)];
  }
  const device::Format word{.lanes = 1};
  const Job job{.il = unevenSums,
                .inputs = {{word, threads, 1, 0, 0, bytesOf(lengths)}, {word, width, threads, 0, 0, bytesOf(terms)}},
                .outputs = {{word, threads}},
                .pixels = {0, 0, threads, 1}};
  Watcher watcher;
  const auto program = watcher.load(engine(), job);
  // A forced layout has no alternatives.
  const bool isTuned = GetParam() == "cpu";
  for (int launch = 0; launch == 0 || (isTuned && watcher.compilations < 2 && launch < 1000); ++launch)
    ASSERT_TRUE(areEqual(run(engine(), *program, job), {bytesOf(sums)}));
  EXPECT_EQ(watcher.compilations > 1, isTuned);
}

}  // namespace
}  // namespace brcc::test
