// What the engines do around their kernels: memory, transfers, limits and the cache.
#include <fmt/format.h>
#include <gmock/gmock.h>
#if BROOK_ENGINE_CPU
#include <sys/resource.h>
#endif

#include <bit>
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <future>

#include "engines/addition.h"
#include "runtime/engines/cache/disk_cache.h"

namespace brcc::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Devices : public EngineTest {};
INSTANTIATE_TEST_SUITE_P(Engines, Devices, testing::ValuesIn(oneOfEachEngine()),
                         [](const auto& instance) { return instance.param; });

TEST_P(Devices, WorkKeepsItsOrderFromSeveralThreads) {
  device::Device& device = engine();
  const auto program = device.load(lift::Module(adder), {});
  std::vector<std::future<void>> threads;
  for (const std::uint32_t count : {7U, 1000U, 1'500'001U}) {
    threads.push_back(std::async(std::launch::async, [&, count] {
      for (int i = 0; i < 3; ++i) expectPipelineWorks(device, count, static_cast<float>(count % 5 + i), *program);
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

TEST_P(Devices, ANewBufferHasZerosWhereverALaunchDoesNotWrite) {
  device::Device& device = engine();
  std::string discarder = adder;
  discarder.insert(discarder.find("add o0"), "discard_logicalnz cb0[0].x\n");
  const std::vector<device::ConstantSlot> slots{{std::bit_cast<std::uint32_t>(1.0F)}};
  const std::array<std::span<const device::ConstantSlot>, 1> constants{slots};
  for (const std::uint32_t count : {20'000U, 600'000U}) {
    const std::size_t bytes = count * sizeof(float);
    const auto onesAfter = [&](const std::string& il, std::uint32_t threads, bool isInPlace) {
      std::vector<float> values(count, 7);
      device.wait(device.upload(values.data(), *device.allocate(bytes), {bytes}));
      const auto target = device.allocate(bytes), source = device.allocate(bytes);
      const std::array output{device::View::rectangle(target.get(), 0, count, 1, count, floats)};
      const std::array input{device::View::rectangle(source.get(), 0, count, 1, count, floats)};
      device.load(lift::Module(il), {})
          ->launch({isInPlace ? output : input, output, {}, constants, Box::rectangle(0, 0, threads, 1)});
      device.wait(device.download(*target, values.data(), {bytes}));
      EXPECT_EQ(std::ranges::count(values, 0) + std::ranges::count(values, 1), count);
      return std::ranges::count(values, 1);
    };
    EXPECT_EQ(onesAfter(adder, count, false), count);
    EXPECT_EQ(onesAfter(adder, count, true), count);
    EXPECT_EQ(onesAfter(adder, 100, false), 100);
    EXPECT_EQ(onesAfter(discarder, count, false), 0);
  }
}

#if BROOK_ENGINE_CPU
TEST(CpuEngine, LeavesAnOutputThatItOverwritesUncleared) {
  struct Watched final : device::Buffer {
    std::size_t size() const override { return sizeof values; }
    std::byte* hostData() override { return reinterpret_cast<std::byte*>(values.data()); }
    void forgetContents() override { isForgotten = true; }

    std::array<float, 16> values{};
    bool isForgotten = false;
  } source, target;
  const std::array input{device::View::rectangle(&source, 0, 16, 1, 16, floats)};
  const std::array output{device::View::rectangle(&target, 0, 16, 1, 16, floats)};
  openEngine("cpu")->load(lift::Module(adder), {})->launch({input, output, {}, {}, Box::rectangle(0, 0, 16, 1)});
  EXPECT_TRUE(target.isForgotten && !source.isForgotten);
}

TEST(CpuEngine, NeedsNoFreshPagesForStreamsThatALoopMakes) {
  const auto device = openEngine("cpu");
  const auto faultsAfter = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      std::array<std::unique_ptr<device::Buffer>, 4> buffers;
      for (auto& buffer : buffers) (buffer = device->allocate(1'600'000))->hostData();
    }
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
  };
  const long early = faultsAfter(20);
  EXPECT_LT(faultsAfter(100), early + 100);
}
#endif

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
  EXPECT_THAT(errorOf([&] { device.load(lift::Module("il_ps_2_0\nfrobnicate r0\nend\n"), {}); }), HasSubstr("line 2"));
  Job job = addition({1}, 1);
  job.pixels.width = 2;
  EXPECT_THAT(errorOf([&] { run(device, job); }), HasSubstr("beyond o0"));
  job.inputs.clear();
  EXPECT_THAT(errorOf([&] { run(device, job); }), HasSubstr("i0"));

  std::string doubling = "il_ps_2_0\ncall 1\nendmain\n";
  for (int i = 1; i < 30; ++i) doubling += fmt::format("func {0}\ncall {1}\ncall {1}\nret\n", i, i + 1);
  EXPECT_THAT(errorOf([&] { device.load(lift::Module(doubling + "func 30\nret\nend\n"), {}); }),
              HasSubstr("too large"));
}

TEST_P(Devices, AnUnknownTargetIsRefused) {
  if (GetParam() != "cpu") GTEST_SKIP() << "only the cpu engine has targets";
  EXPECT_THAT(errorOf([] { openEngine("mmx"); }), HasSubstr("BRT_CPU_TARGET is 'mmx'"));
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
INSTANTIATE_TEST_SUITE_P(Engines, Cache, testing::ValuesIn(oneOfEachEngine()),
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

TEST_P(Cache, IsPrivateOrIgnored) {
  const fs::path outer = folder_ + "/outer", inner = outer / "inner";
  cache::DiskCache(inner, GetParam()).store("key", "value");
  for (const fs::path& made : {outer, inner}) EXPECT_EQ(fs::status(made).permissions(), fs::perms::owner_all);
  for (const fs::path& path : {inner, fs::directory_iterator(inner)->path()}) {
    for (const fs::perms right : {fs::perms::group_write, fs::perms::others_write}) {
      EXPECT_EQ(cache::DiskCache(inner, GetParam()).find("key"), "value");
      fs::permissions(path, right, fs::perm_options::add);
      EXPECT_FALSE(cache::DiskCache(inner, GetParam()).find("key"));
      fs::permissions(path, right, fs::perm_options::remove);
    }
  }

  fs::remove_all(outer);
  fs::permissions(folder_, fs::perms::all);
  testing::internal::CaptureStderr();
  EXPECT_TRUE(adds(*openEngine(GetParam())));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("other users can write to"));
  EXPECT_THAT(entries(), testing::IsEmpty());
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
