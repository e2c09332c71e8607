// A stencil's threads run without clamps where they are far from the edges, and with them elsewhere.
#include <fmt/format.h>

#include <random>

#include "engines/opencl/other_devices.h"
#include "engines/random_job.h"
#include "runtime/device/shader.h"
#include "runtime/engines/gpu/source/translate.h"

namespace brcc::test {
namespace {

constexpr std::uint32_t width = 1027, height = 131;

/// Hashes neighbours of neighbours into r1.x. The pixel is moved by cb0[0].xy, and the nearer neighbours are clamped to
/// between cb0[0].zw and cb0[1].xy. Only some threads write r1.y.
std::string randomStencil(std::mt19937& random) {
  std::string literals, taps;
  const auto offset = [&] { return static_cast<int>(random() % 5) - 2; };
  for (int tap = 1; tap <= 5; ++tap) {
    literals += fmt::format("dcl_literal l{}", tap);
    for (int lane = 0; lane < 4; ++lane) literals += fmt::format(", {}", offset());
    literals += '\n';
    taps += fmt::format(R"(iadd r2.xy, r0, l{0}
      imax r2.xy, r2, cb0[0].zwzw
      imin r2.xy, r2, cb0[1]
      iadd r2.xy, r2, l{0}.zwzw
      itof r2.xy, r2
      sample_resource(0)_sampler(0) r3, r2
      imad r1.x, r1.x, l0.x, r3.x
    )",
                        tap);
  }
  return fmt::format(R"(il_ps_2_0
    dcl_input_position_interp(linear_noperspective) v0.xy__
    dcl_output_generic o0
    dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
    dcl_cb cb0[2]
    dcl_literal l0, 31, 1, 0, 0
    {}
    ftoi r0.xy, v0
    iadd r0.xy, r0, cb0[0]
    {}
    and r4.x, r1.x, l0.y
    if_logicalnz r4.x
      sample_resource(0)_sampler(0) r3, v0.yx00
      sample_resource(0)_sampler(0) r4, v0.xx00
      udiv r1.y, r3.x, r4.x
    endif
    mov o0, r1
    end)",
                     literals, taps);
}

TEST(Stencils, AgreeAtTheEdgesAndBetweenThem) {
  using Slots = std::vector<device::ConstantSlot>;
  const std::vector<Slots> placements{{{0, 0, 0, 0}, {width - 1, height - 1}},
                                      {{-3U, 9, 4, 20}, {615, 50}},
                                      {{0, 0, 30, 90}, {5, 5}},
                                      {{0x7FFFFFF0, 0x7FFFFFD0, 0, 0}, {0x7FFFFFFF, 0x7FFFFFFF}},
                                      {{0x80000000, 0x80000000, 0x80000000, 0x80000000}, {9, 9}}};
  const auto device = openclWith([](opencl::Capabilities& limits) { limits.info.parallelThreads = 1; });
  for (const std::uint32_t seed : seeds(2)) {
    std::mt19937 random(seed);
    Job job{.il = randomStencil(random),
            .inputs = {{.format = {.lanes = 1}, .width = width - seed % 3, .height = height - seed % 2 * 7, .gap = 1}},
            .outputs = {{.width = width, .height = height}},
            .pixels = {seed % 2, seed % 3, width - seed % 2, height - seed % 3}};
    for (std::size_t i = 0; i < job.inputs[0].size(); ++i) job.inputs[0].bytes += static_cast<char>(random());

    const lift::Shader shader = lift::lift(device::readShader(job.il));
    device::Placeholder buffer;
    const device::View view = device::View::rectangle(&buffer, 0, width, height, width, {});
    const std::span<const device::ConstantSlot> usual = placements[0];
    const lift::OrderedLaunch example(shader, {{&view, 1}, {&view, 1}, {}, {&usual, 1}, {{}, view.size}});
    const lift::Specialisation words(shader, example);
    ASSERT_EQ(gpu::translate(shader, words, {gpu::Tiling::Stencil}, {}, &example).tiling, gpu::Tiling::Stencil);

    const auto program = device->load(lift::Module(job.il), {});
    for (const Slots& slots : placements) {
      job.constants = {slots};
      ASSERT_TRUE(areEqual(run(*device, *program, job), interpret(job))) << testing::PrintToString(slots) << job.il;
    }
  }
}

TEST(Stencils, TheThreadsOfATileShareTheirSamplesOnATorusToo) {
  Job job{.il = R"(il_ps_2_0
    dcl_input_position_interp(linear_noperspective) v0.xy__
    dcl_output_generic o0
    dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
    dcl_cb cb0[1]
    dcl_literal l0, -1, 1, 0, 0
    ftoi r0.xy, v0
    iadd r1.x, r0.y, cb0[0].x
    iadd r1.x, r1.x, l0.x
    iadd r1.y, r0.y, l0.y
    imax r2.x, cb0[0].x, cb0[0].x_neg(xyzw)
    umod r0.zw, r1.xxxy, r2.x
    itof r0, r0
    sample_resource(0)_sampler(0) r3, r0.xzxz
    sample_resource(0)_sampler(0) r4, r0.xwxw
    iadd o0.x, r3.x, r4.x
    end)",
          .inputs = {{.format = {.lanes = 1}, .width = width, .height = height}},
          .outputs = {{.format = {.lanes = 1}, .width = width, .height = height}},
          .pixels = {0, 0, width, height}};
  const lift::Shader shader = lift::lift(device::readShader(job.il));
  device::Placeholder buffer;
  const device::View view = device::View::rectangle(&buffer, 0, width, height, width, {.lanes = 1});
  const device::ConstantSlot rows{height};
  const std::span<const device::ConstantSlot> slots(&rows, 1);
  const lift::OrderedLaunch example(shader, {{&view, 1}, {&view, 1}, {}, {&slots, 1}, {{}, view.size}});
  const gpu::Translation translation =
      gpu::translate(shader, lift::Specialisation(shader, example), {gpu::Tiling::Stencil}, {}, &example);
  EXPECT_EQ(translation.registers, gpu::registersForTiles);
  std::size_t loads = 0;
  for (std::size_t at = 0; (at = translation.source.find("i0_4[", at + 1)) != std::string::npos;) ++loads;
  EXPECT_EQ(loads, 10 + 2) << "ten rows for a tile of eight, and two for a thread near an edge";

  std::mt19937 random(1);
  for (std::size_t i = 0; i < job.inputs[0].size(); ++i) job.inputs[0].bytes += static_cast<char>(random());
  const auto device = openclWith([](opencl::Capabilities& limits) { limits.info.parallelThreads = 1; });
  const auto program = device->load(lift::Module(job.il), {});
  for (const std::uint32_t period : {height, height - 20, -height, 0U}) {
    job.constants = {{{period}}};
    EXPECT_TRUE(areEqual(run(*device, *program, job), interpret(job))) << period;
  }
}

}  // namespace
}  // namespace brcc::test
