// How many cores a container's quota of CPU time gives, from copies of the system's files.
#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "core/system/system.h"

namespace brcc::test {
namespace {

namespace fs = std::filesystem;

/// The files are named from `sys/fs/cgroup`.
std::optional<unsigned> quotaWith(const char* groups, const std::map<std::string, std::string>& files) {
  const fs::path root = fs::temp_directory_path() / ("brook quota " + std::to_string(system::processId()));
  const auto write = [&](const fs::path& path, const std::string& text) {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << '\n';
  };
  write("proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write("sys/fs/cgroup/" + name, text);
  const std::optional<unsigned> quota = system::cpuQuota(root);
  fs::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheLeastOfTheGroupsAboveTheProcess) {
  EXPECT_EQ(quotaWith("0::/", {{"cpu.max", "max 100000"}}), std::nullopt);
  EXPECT_EQ(quotaWith("0::/", {{"cpu.max", "150000 100000"}}), 2);
  EXPECT_EQ(quotaWith("0::/", {{"cpu.max", "1000 100000"}}), 1);
  EXPECT_EQ(quotaWith("0::/a:1/b/c", {{"a:1/cpu.max", "800000 100000"},
                                      {"a:1/b/cpu.max", "150000 50000"},
                                      {"a:1/b/c/cpu.max", "max 100000"},
                                      {"d/cpu.max", "100000 100000"}}),
            3);
}

TEST(CpuQuota, IsFoundInVersion1) {
  const char* groups = "5:cpuset:/other\n4:cpu,cpuacct:/docker/f00\n0::/";
  EXPECT_EQ(quotaWith(groups, {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}), std::nullopt);
  EXPECT_EQ(quotaWith(groups, {{"cpu/cpu.cfs_quota_us", "400000"}, {"cpu/cpu.cfs_period_us", "100000"}}), 4);
}

}  // namespace
}  // namespace brcc::test
