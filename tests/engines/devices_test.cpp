// What the engines do around their kernels: memory, transfers, limits and the cache.
#include <fmt/format.h>
#include <gmock/gmock.h>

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
