// When the cpu engine keeps a stream in planes. The suites that run under `BRT_CPU_LAYOUT=planes` test what kernels
// then compute.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <future>
#include <numeric>
#include <thread>

#include "engines/cpu/kernel_of.h"
#include "runtime/engines/cpu/cpu_device.h"
#include "runtime/engines/cpu/planes/plane_chooser.h"
#include "runtime/engines/cpu/planes/transposition.h"
#include "runtime/lift/module.h"

namespace brcc::cpu {
namespace {

using namespace std::chrono_literals;
using Words = std::vector<std::uint32_t>;

Words numbered(std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 1);
  return words;
}

TEST(Transposition, PutsEachLaneInItsPlaneAndBack) {
  for (const unsigned lanes : {2, 3, 4}) {
    for (const std::size_t count : {1, 271, 272, 273, 544, 545, 4096, 10007}) {
      Words words = numbered(count * lanes + transpositionSlack / 4);
      auto* bytes = reinterpret_cast<std::byte*>(words.data());
      makePlanes(bytes, count, lanes);
      for (std::size_t i = 0; i < count * lanes; ++i)
        ASSERT_EQ(words.at(i % lanes * planeBytesFor(count) / 4 + i / lanes), i + 1) << count << " x " << lanes;
      packPlanes(bytes, count, lanes);
      EXPECT_TRUE(words == numbered(words.size())) << count << " x " << lanes;
    }
  }
}

TEST(NewMemory, IsThatOfAFreedStreamOnlyOnceItIsUsed) {
  constexpr std::size_t bytes = 8 << 20;
  VectorBuffer(bytes).hostData()[bytes / 2] = std::byte{1};
  const VectorBuffer unused(bytes);
  const auto nonzeroIn = [](device::Buffer& buffer) {
    return std::ranges::count(std::span(buffer.hostData(), bytes), std::byte{1});
  };
  {
    VectorBuffer overwritten(bytes);
    overwritten.pin();
    overwritten.forgetContents();
    EXPECT_EQ(nonzeroIn(overwritten), 1);
  }
  VectorBuffer read(bytes);
  EXPECT_EQ(nonzeroIn(read), 0);
}

TEST(Preferences, AreForPlanesOnlyWhereNeighboursUseNeighbouringFloats) {
  const auto ofGather = [](std::string_view type, std::string_view element) {
    const lift::Kernel kernel = kernelOf(
        fmt::format(
            "kernel void k({0} g[][], int n, out {0} o<>) {{ int x = instance().x, y = instance().y; o = {1} * 3; }}",
            type, element),
        2);
    const auto gather = std::ranges::find(kernel.memories, lift::Space::Input, &lift::Memory::space);
    return preferencesOf(kernel, avx2).at(gather - kernel.memories.begin());
  };
  EXPECT_EQ(ofGather("float2", "g[y - 1][(x + 1) % n]"), Preference::Planes);
  EXPECT_EQ(ofGather("float2", "g[y][x ^ n]"), Preference::Planes);
  EXPECT_EQ(ofGather("float2", "g[n][n]"), Preference::None);
  EXPECT_EQ(ofGather("float2", "g[x][y]"), Preference::Packed);
  EXPECT_EQ(ofGather("float2", "g[y][(int)g[y][x].x]"), Preference::Packed);
  EXPECT_EQ(ofGather("double", "g[y][x]"), Preference::Packed);
}

/// A stream of `uint3` on one core, and kernels that update it in place.
class Planes : public testing::Test {
protected:
  static constexpr std::uint32_t length = 1 << 16;
  /// So many launches move what pays for compiling, several times over.
  static constexpr unsigned many = 500;

  Planes() { device_->upload(expected_.data(), *buffer_, {buffer_->size()}); }

  void advance(unsigned launches) {
    for (unsigned i = 0; i < launches; ++i)
      adds_->launch({.inputs = {&view, 1}, .outputs = {&view, 1}, .threads = {{}, view.size}});
    for (std::size_t i = 0; i < expected_.size(); ++i) expected_[i] += launches * (1 + i % 3);
  }
  bool isIntact() {
    Words words(expected_.size());
    device_->download(*buffer_, words.data(), {buffer_->size()});
    return words == expected_;
  }
  /// Runs the kernel from that view into another stream.
  void read(std::string_view source, const device::View& input) {
    const std::unique_ptr<device::Buffer> other = device_->allocate(buffer_->size());
    device::View output = input;
    output.buffer = other.get();
    load(source)->launch({.inputs = {&input, 1}, .outputs = {&output, 1}, .threads = {{}, output.size}});
  }
  VectorBuffer& buffer() { return *VectorBuffer::from(buffer_.get()); }

private:
  std::unique_ptr<device::Program> load(std::string_view source) {
    return device_->load(lift::Module(harness::compile(source)->kernels.at(0).general.at(0)), {});
  }

  const std::unique_ptr<device::Device> device_ = openDevice(supportedTargets().front(), 1, {{}, ""});
  const std::unique_ptr<device::Program> adds_ = load("kernel void k(inout uint3 o<>) { o += uint3(1, 2, 3); }");
  Words expected_ = numbered(3UL * length);
  const std::unique_ptr<device::Buffer> buffer_ = device_->allocate(12UL * length);

protected:
  const device::View view = device::View::rectangle(buffer_.get(), 0, length, 1, length, {.lanes = 3});
};

TEST_F(Planes, AreMadeOnceTheyPayAndUndoneForTheHost) {
  advance(20);
  EXPECT_FALSE(buffer().isPlanar());
  advance(many);
  EXPECT_TRUE(buffer().isPlanar());
  EXPECT_TRUE(isIntact());
  EXPECT_FALSE(buffer().isPlanar());
  advance(20);
  EXPECT_TRUE(buffer().isPlanar());
}

TEST_F(Planes, AreGivenUpIfTheHostReadsOften) {
  advance(many);
  unsigned timesMade = 0;
  for (int round = 0; round < 10; ++round) {
    EXPECT_TRUE(isIntact());
    advance(20);
    timesMade += buffer().isPlanar();
  }
  EXPECT_THAT(timesMade, testing::AnyOf(1, 2));
}

TEST_F(Planes, AreNotMadeWhileTheHostHasTheBytes) {
  buffer().hostData();
  advance(many);
  EXPECT_FALSE(buffer().isPlanar());
  buffer().endHostAccess();
  advance(1);
  EXPECT_TRUE(buffer().isPlanar());
}

TEST_F(Planes, AreUndoneForAKernelThatGathers) {
  advance(many);
  read("kernel void k(uint3 a<>, out uint3 o<>) { o = a.zyx; }", view);
  EXPECT_TRUE(buffer().isPlanar());
  read("kernel void k(uint3 g[], out uint3 o<>) { o = g[g[instance().x].x]; }", view);
  EXPECT_FALSE(buffer().isPlanar());
  EXPECT_TRUE(isIntact());
}

TEST_F(Planes, AreUndoneForGoodByAViewOfOtherElements) {
  advance(many);
  read("kernel void k(uint a<>, out uint o<>) { o = a; }",
       device::View::rectangle(view.buffer, 0, length, 1, length, {.lanes = 1}));
  advance(many);
  EXPECT_FALSE(buffer().isPlanar());
  EXPECT_TRUE(isIntact());
}

TEST_F(Planes, StayUntilTheLaunchesThatHoldThemEnd) {
  advance(many);
  buffer().hold();
  std::future<void> access = std::async(std::launch::async, [&] { const device::HostAccess bytes(buffer()); });
  EXPECT_EQ(access.wait_for(50ms), std::future_status::timeout);
  EXPECT_TRUE(buffer().isPlanar());
  buffer().release();
  access.get();
  EXPECT_FALSE(buffer().isPlanar());
  EXPECT_TRUE(isIntact());
}

TEST_F(Planes, ThatALaunchHoldsKeepNoOtherReaderWaiting) {
  advance(many);
  buffer().hold();
  EXPECT_TRUE(isIntact());
  read("kernel void k(uint3 g[], out uint3 o<>) { o = g[g[instance().x].x]; }", view);
  EXPECT_TRUE(buffer().isPlanar());
  buffer().release();
}

TEST_F(Planes, AreNotHeldInAForkedChildByTheLaunchesOfItsParent) {
  advance(many);
  buffer().hold();
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(isIntact() && !buffer().isPlanar() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  buffer().release();
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace brcc::cpu
