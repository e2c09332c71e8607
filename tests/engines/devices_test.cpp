// What the engines do around their kernels: memory, transfers, limits and the cache.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cfenv>
#include <filesystem>
#include <fstream>
#include <future>
#include <numeric>

#include "engines/random_job.h"
#include "runtime/engines/opencl/opencl_device.h"

namespace brcc::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Devices : public EngineTest {};
INSTANTIATE_TEST_SUITE_P(Engines, Devices, testing::Values("opencl", engineNames().at(1)),
                         [](const auto& instance) { return instance.param; });

constexpr const char* adder = R"(il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_output_generic o0
dcl_cb cb0[1]
sample_resource(0)_sampler(0) r0, v0.xy00
add o0, r0, cb0[0]
end
)";
constexpr device::Format floats{device::Channel::Word, 1};

Job addition(const std::vector<float>& values, float addend) {
  const auto count = static_cast<std::uint32_t>(values.size());
  return {adder, {{floats, count, 1, 0, 0, bytesOf(values)}}, {{floats, count}},
          {},    {{{std::bit_cast<std::uint32_t>(addend)}}},  {0, 0, count, 1}};
}

bool adds(device::Device& device) { return run(device, addition({1, 2, 3}, 10))[0] == bytesOf<float>({11, 12, 13}); }

template <class Action>
std::string errorOf(Action action) {
  try {
    action();
  } catch (const device::Error& error) {
    return error.what();
  }
  return "no error";
}

/// Uploads, adds in place and downloads, with nothing waited for in between.
void expectPipelineWorks(device::Device& device, std::uint32_t count, float addend, device::Program& program) {
  std::vector<float> source(count), target(count);
  std::iota(source.begin(), source.end(), 0.0F);
  const std::size_t bytes = count * sizeof(float);
  const auto buffer = device.allocate(bytes);
  const std::array views{device::View{buffer.get(), 0, count, 1, count, floats}};
  const std::vector<device::ConstantSlot> slots{{std::bit_cast<std::uint32_t>(addend)}};
  const std::array<std::span<const device::ConstantSlot>, 1> constants{slots};

  const device::Ticket first = device.upload(source.data(), *buffer, {bytes});
  program.launch({views, views, {}, constants, {0, 0, count, 1}});
  const device::Ticket last = device.download(*buffer, target.data(), {bytes});
  while (!device.isFinished(last)) std::this_thread::yield();
  EXPECT_TRUE(device.isFinished(first));
  for (float& value : source) value += addend;
  EXPECT_TRUE(target == source);
}

TEST_P(Devices, WorkKeepsItsOrderFromSeveralThreads) {
  device::Device& device = engine();
  const auto program = device.load(adder);
  std::vector<std::future<void>> threads;
  for (const std::uint32_t count : {7U, 1000U, 1'500'001U}) {
    threads.push_back(std::async(std::launch::async, [&, count] {
      for (int i = 0; i < 3; ++i) expectPipelineWorks(device, count, static_cast<float>(count % 5 + i), *program);
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

TEST_P(Devices, RectanglesMoveBetweenPitches) {
  device::Device& device = engine();
  const auto first = device.allocate(20), second = device.allocate(20);
  device.upload("abcdefghi", *first, {2, 3, 1, 3, 6, 5});
  device.copy(*first, *second, {2, 3, 6, 5, 1, 4});
  device.copy(*second, *second, {10, 1, 1, 0, 3, 0});
  std::string whole(20, '.'), part(6, '.');
  device.download(*second, whole.data(), {20});
  device.wait(device.download(*first, part.data(), {1, 3, 7, 5, 1, 2}));
  std::ranges::replace(whole, '\0', '0');
  EXPECT_EQ(whole, "0bcbc00ef00hi0000000");
  EXPECT_EQ(part, ".c.f.i");
}

TEST_P(Devices, ArithmeticIgnoresTheHostsRounding) {
  std::fesetround(FE_UPWARD);
  const std::string sum = run(engine(), addition({1, 1e-40F}, 1e-40F))[0];
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sum, bytesOf<float>({1, 1e-40F + 1e-40F}));
}

TEST_P(Devices, ErrorsNameTheirCause) {
  device::Device& device = engine();
  EXPECT_THAT(errorOf([&] { device.allocate(std::size_t{1} << 60); }), HasSubstr("1152921504606846976 bytes"));
  EXPECT_THAT(errorOf([&] { device.load("il_ps_2_0\nfrobnicate r0\nend\n"); }), HasSubstr("line 2"));
  Job job = addition({1}, 1);
  job.pixels.width = 2;
  EXPECT_THAT(errorOf([&] { run(device, job); }), HasSubstr("beyond o0"));
  job.inputs.clear();
  EXPECT_THAT(errorOf([&] { run(device, job); }), HasSubstr("i0"));

  std::string doubling = "il_ps_2_0\ncall 1\nendmain\n";
  for (int i = 1; i < 30; ++i) doubling += fmt::format("func {0}\ncall {1}\ncall {1}\nret\n", i, i + 1);
  EXPECT_THAT(errorOf([&] { device.load(doubling + "func 30\nret\nend\n"); }), HasSubstr("too large"));
}

TEST(CpuEngine, RefusesAnUnknownTarget) {
  EXPECT_THAT(errorOf([] { openEngine("mmx"); }), HasSubstr("BRT_CPU_TARGET is 'mmx'"));
}

/// The first OpenCL device, taken for one with other limits.
template <class Change>
std::unique_ptr<device::Device> openclWith(Change change) {
  opencl::Capabilities capabilities = opencl::findDevices(false).at(0);
  change(capabilities);
  return opencl::openDevice(capabilities, {{}, ""});
}

TEST(OpenClEngine, StagesTransfersToADeviceWithItsOwnMemory) {
  const auto device = openclWith([](opencl::Capabilities& limits) { limits.sharesHostMemory = false; });
  expectPipelineWorks(*device, 4'000'001, 2, *device->load(adder));
}

// A device that one thread keeps busy runs even small launches in tiles.
TEST(OpenClEngine, TiledShadersAgree) {
  const auto device = openclWith([](opencl::Capabilities& limits) { limits.info.parallelThreads = 1; });
  for (const std::uint32_t seed : seeds(16)) {
    const Job job = randomJob(seed, true);
    ASSERT_TRUE(areEqual(run(*device, job), interpret(job))) << "seed " << seed << "\n" << job.il;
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

class Cache : public Devices {
protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    if (const char* value = std::getenv("BRT_CACHE_DIR")) before_ = value;
    setenv("BRT_CACHE_DIR", folder_.c_str(), 1);
  }
  void TearDown() override {
    setenv("BRT_CACHE_DIR", before_.c_str(), 1);
    fs::remove_all(folder_);
  }

  std::vector<fs::path> entries() const { return {fs::directory_iterator(folder_), fs::directory_iterator()}; }

  std::string folder_ = fs::temp_directory_path() / "brook cache XXXXXX";
  std::string before_;
};
INSTANTIATE_TEST_SUITE_P(Engines, Cache, testing::Values("opencl", engineNames().at(1)),
                         [](const auto& instance) { return instance.param; });

TEST_P(Cache, IsReusedAndRepaired) {
  const auto device = openEngine(GetParam());
  ASSERT_TRUE(adds(*device));
  ASSERT_EQ(entries().size(), 1U);
  const fs::path entry = entries()[0];
  const auto longAgo = fs::last_write_time(entry) - std::chrono::hours(1);
  const auto isRewritten = [&] {
    fs::last_write_time(entry, longAgo);
    EXPECT_TRUE(adds(*device));
    return fs::last_write_time(entry) != longAgo;
  };
  EXPECT_FALSE(isRewritten());
  std::fstream(entry, std::ios::in | std::ios::out).seekp(-300, std::ios::end) << "damage";
  EXPECT_TRUE(isRewritten());
  fs::resize_file(entry, 10);
  EXPECT_TRUE(isRewritten());
  EXPECT_FALSE(isRewritten());
}

TEST_P(Cache, MayBeUnwritable) {
  std::ofstream(folder_ + "/file") << "not a folder";
  setenv("BRT_CACHE_DIR", (folder_ + "/file/below").c_str(), 1);
  EXPECT_TRUE(adds(*openEngine(GetParam())));
}

TEST_P(Cache, KeepsProducersApartAndStaysSmall) {
  const cache::DiskCache cache(folder_, GetParam(), 5000);
  std::vector<std::future<void>> writers;
  for (const char filler : {'a', 'b'}) {
    writers.push_back(std::async(std::launch::async, [&, filler] {
      for (int i = 0; i < 50; ++i) {
        cache.store("key", std::string(900, filler));
        EXPECT_THAT(cache.find("key").value_or(""), testing::AnyOf(std::string(900, 'a'), std::string(900, 'b')));
      }
    }));
  }
  for (std::future<void>& writer : writers) writer.get();
  EXPECT_FALSE(cache::DiskCache(folder_, "another").find("key"));

  for (int i = 0; i < 20; ++i) cache.store(std::to_string(i), std::string(900, 'x'));
  cache.trim();
  EXPECT_EQ(entries().size(), 5U);
}

}  // namespace
}  // namespace brcc::test
