// The opencl engine on devices that this machine does not have.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "engines/addition.h"
#include "engines/opencl/other_devices.h"
#include "engines/random_job.h"
#include "runtime/device/fallback.h"

namespace brcc::test {
namespace {

using testing::HasSubstr;

TEST(OpenClEngine, StagesTransfersToADeviceWithItsOwnMemory) {
  const auto device = openclWith([](opencl::Capabilities& limits) { limits.sharesHostMemory = false; });
  for (const std::uint32_t size : {4'000'001, 1001})
    expectPipelineWorks(*device, size, 2, *device->load(lift::Module(adder), {}));
}

// A device that one thread keeps busy runs even small launches in tiles.
TEST(OpenClEngine, TiledShadersAgree) {
  const auto device = openclWith([](opencl::Capabilities& limits) { limits.info.parallelThreads = 1; });
  for (const std::uint32_t seed : seeds(16)) {
    const Job job = randomJob(seed, {.isTileable = true, .hasDoubles = device->info().hasDoubles});
    ASSERT_TRUE(areEqual(run(*device, job), interpret(job))) << "seed " << seed << "\n" << job.il;
  }
}

TEST(OpenClEngine, KeepsTheClampsAndDivisionsThatALaterLaunchNeeds) {
  constexpr std::uint32_t width = 100;
  std::vector<std::uint32_t> squares(width);
  for (std::uint32_t i = 0; i < width; ++i) squares[i] = i * i;
  Job job{.il = R"(il_ps_2_0
            dcl_input_position_interp(linear_noperspective) v0.xy__
            dcl_output_generic o0
            dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
            dcl_cb cb0[1]
            ftoi r0.x, v0.x
            iadd r0.x, r0.x, cb0[0].x
            umod r1.x, r0.x, cb0[0].y
            udiv r1.y, r0.x, cb0[0].y
            imin r1.z, r0.x, cb0[0].z
            itof r2.x, r1.x
            sample_resource(0)_sampler(0) r3, r2.x000
            mov r1.w, r3.x
            mov o0, r1
            end)",
          .inputs = {{.format = {.lanes = 1}, .width = width, .bytes = bytesOf(squares)}},
          .outputs = {{.width = width}},
          .pixels = {0, 0, width, 1}};
  const auto device = openclWith([](opencl::Capabilities& limits) { limits.info.parallelThreads = 1; });
  const auto program = device->load(lift::Module(job.il), {});
  for (const device::ConstantSlot constants : {device::ConstantSlot{0, width, width},
                                               {1, width + 1, width + 1},
                                               {0, width - 1, width},
                                               {0, width, width - 2},
                                               {-1U, width, width},
                                               {0, 0, width},
                                               {0, 1000, 1000}}) {
    job.constants = {{constants}};
    EXPECT_TRUE(areEqual(run(*device, *program, job), interpret(job))) << testing::PrintToString(constants);
  }
}

TEST(OpenClEngine, ABufferThatIsUsedAgainStartsAsZeros) {
  const auto device = openclWith([](opencl::Capabilities&) {});
  for (const std::size_t bytes : {4, 4, 3000, 2990, 3000, 100'000, 99'000, 100'001, 100'001}) {
    const auto buffer = device->allocate(bytes), other = device->allocate(bytes);
    const std::string marks(bytes, 'x');
    std::string found = marks;
    device->upload(marks.data(), *other, {bytes});
    device->wait(device->download(*buffer, found.data(), {bytes}));
    EXPECT_EQ(std::ranges::count(found, 0), bytes);
    device->wait(device->upload(marks.data(), *buffer, {bytes}));
  }
}

TEST(OpenClEngine, NamesTheLimitThatAKernelExceeds) {
  const auto device = openclWith([](opencl::Capabilities& limits) {
    limits.groupSize = 64;
    limits.localBytes = 1024;
    limits.info.hasDoubles = false;
  });
  const auto errorFor = [&](int threads, const char* body) {
    const std::string il =
        fmt::format("il_cs_2_0\ndcl_num_thread_per_group {}\ndcl_lds_id(1) 2048\n{}\nend\n", threads, body);
    return errorOf([&] { run(*device, {.il = il, .global = {.width = 1}, .groups = 1}); });
  };
  EXPECT_THAT(errorFor(128, ""), HasSubstr("groups of 128"));
  EXPECT_THAT(errorFor(1, "lds_load_id(1) g[0], vTid0.x"), HasSubstr("shares 2048 bytes"));
  EXPECT_THAT(errorFor(1, "dadd g[0].xy, g[0], g[0]"), HasSubstr("no double precision"));
}

#if BROOK_ENGINE_CPU
TEST(OpenClEngine, HandsTheCpuWhatItCannotRunAndSaysSoOnce) {
  // The exit waits for such a device, so it lives as long as the process.
  static auto& device =
      *new device::DeviceWithFallback(openclWith([](opencl::Capabilities& limits) { limits.info.hasDoubles = false; }));
  const Job job{.il = R"(il_cs_2_0
                  dcl_num_thread_per_group 2
                  dcl_raw_uav_id(0)
                  dcl_literal l0, 0, 1, 0, 0
                  mov r0, g[vaTid0.x]
                  dadd g[vaTid0.x].xy, r0, r0
                  uav_add_id(0) l0.x, l0.y
                  end)",
                .global = {.width = 2, .bytes = bytesOf<double>({1.5, 7, -4, 9})},
                .groups = 1,
                .uavs = {{.format = {.lanes = 1}, .width = 1, .bytes = bytesOf<int>({40})}}};
  testing::internal::CaptureStderr();
  for (int call = 0; call < 2; ++call) {
    const std::vector<std::string> results = run(device, job);
    EXPECT_THAT(valuesOf<int>(results[0]), testing::ElementsAre(42));
    EXPECT_THAT(valuesOf<double>(results[1]), testing::ElementsAre(3, 7, -8, 9));
  }
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_THAT(said, HasSubstr("no double precision"));
  EXPECT_EQ(std::ranges::count(said, '\n'), 1);
}
#endif

}  // namespace
}  // namespace brcc::test
