// When launches run, and what memory and compilation they may cost.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <malloc.h>

#include <future>
#include <random>
#include <semaphore>
#include <thread>

#include "fusion/recording_device.h"
#include "runtime/device/exit.h"
#include "runtime/fusion/fusion.h"
#include "runtime/lift/module.h"
#include "runtime/lift/shader_builder.h"

namespace {

using namespace brcc;
using testing::ElementsAre;
using testing::Pair;
using Stream = std::unique_ptr<device::Buffer>;

constexpr std::uint32_t side = 4096;
constexpr std::size_t streamBytes = std::size_t{4} * side * side;

lift::Module shaderWith(std::string_view code) {
  return lift::Module(R"(il_ps_2_0
    dcl_input_position_interp(linear_noperspective) v0.xy__
    dcl_output_usage(generic) o0.xyzw
    dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
    dcl_literal l0, 0x3F800000, 0, 0, 0
    sample_resource(0)_sampler(0) r0, v0.xy00
  )" + std::string(code) +
                      "\nadd o0, r0, r1\nend\n");
}

class Policy : public testing::Test {
protected:
  explicit Policy(fusion::Mode mode = fusion::Mode::WherePaying, device::DeviceInfo info = test::RecordingDevice::gpu())
      : engine(*new test::RecordingDevice(std::move(info))), device(*fusion::fusing(engine, mode).release()) {
    device::keepForever(&device);
  }

  Stream stream() { return device.allocate(streamBytes); }
  void upload(const Stream& target) { device.upload(nullptr, *target, {streamBytes}); }
  void download(const Stream& source) { device.download(*source, nullptr, {streamBytes}); }

  static void call(const std::unique_ptr<device::Program>& kernel, const Stream& from, const Stream& to) {
    const device::View input = device::View::rectangle(from.get(), 0, side, side, side, {.lanes = 1});
    const device::View output = device::View::rectangle(to.get(), 0, side, side, side, {.lanes = 1});
    kernel->launch({.inputs = {&input, 1}, .outputs = {&output, 1}, .threads = Box::rectangle(0, 0, side, side)});
  }

  void runChain(const Stream& in, const Stream& between, const Stream& out) {
    call(f, in, between);
    call(g, between, out);
    download(out);
  }

  test::RecordingDevice& engine;
  device::Device& device;
  const std::unique_ptr<device::Program> f = device.load(shaderWith("mov r1, l0"), {"f"});
  const std::unique_ptr<device::Program> g = device.load(shaderWith("mov r1, r0"), {"g"});
  const std::unique_ptr<device::Program> stencil =
      device.load(shaderWith("add r2, v0, l0\nsample_resource(0)_sampler(0) r1, r2.xy00"), {"stencil"});
};

struct Forced : Policy {
  Forced() : Policy(fusion::Mode::Always) {}
};

/// A CPU whose cores each have a cache of this share of a stream.
template <unsigned share>
struct OnCpu : Policy {
  OnCpu() : Policy(fusion::Mode::WherePaying, test::RecordingDevice::cpu(streamBytes / share)) {}

  int stepsThatRunAtOnce(const std::unique_ptr<device::Program>& kernel, int steps) {
    Stream from = stream(), to = stream();
    int atOnce = 0;
    for (int i = 0; i < steps; ++i) {
      const int before = engine.launches["stencil"];
      call(kernel, from, to);
      atOnce += engine.launches["stencil"] == before + 1 ? 1 : 0;
      std::swap(from, to);
    }
    return atOnce;
  }
};
using SmallCaches = OnCpu<64>;
using MediumCaches = OnCpu<8>;
using LargeCaches = OnCpu<1>;

TEST_F(Forced, StoresAnIntermediateOnlyOnceItIsRead) {
  const Stream in = stream(), between = stream(), out = stream();
  runChain(in, between, out);
  EXPECT_EQ(between->startDeferredWork(), 0);
  EXPECT_FALSE(between->damage());
  EXPECT_THAT(engine.launches, ElementsAre(Pair("f+g", 1)));
  download(between);
  EXPECT_THAT(engine.launches, ElementsAre(Pair("f", 1), Pair("f+g", 1)));
  runChain(in, between, out);
  download(between);
  EXPECT_THAT(engine.launches, ElementsAre(Pair("f", 1), Pair("f+g", 2)));
}

TEST_F(Forced, DropsNoCallWhoseResultIsUnused) {
  {
    const Stream in = stream(), between = stream(), out = stream();
    for (int i = 0; i < 100; ++i) {
      call(f, in, between);
      call(g, between, out);
    }
  }
  EXPECT_THAT(engine.launches, ElementsAre(Pair("f+g", 100)));
}

TEST_F(Forced, NeedsAtMostAQuarterMoreMemory) {
  for (const unsigned count : {2, 3, 5, 9}) {
    std::mt19937 random(count);
    std::vector<Stream> streams(count);
    for (Stream& each : streams) each = stream();
    engine.mostBytes = 0;
    for (int step = 0; step < 1500; ++step) {
      const unsigned first = random() % count, second = (first + 1 + random() % (count - 1)) % count;
      switch (random() % 12) {
        case 0: upload(streams[first]); break;
        case 1: download(streams[first]); break;
        case 2: call(f, streams[first], streams[first]); break;
        default: call(random() % 2 == 0 ? g : stencil, streams[first], streams[second]);
      }
      ASSERT_LE(engine.mostBytes, count * streamBytes * 5 / 4) << count << " streams, step " << step;
    }
  }
  EXPECT_EQ(engine.bytesInUse, 0);
}

TEST_F(SmallCaches, ALoopThatMakesAStreamInEachStepRunsInBandsInTheMemoryOfTwo) {
  Stream from = stream();
  for (int step = 0; step < 100; ++step) {
    Stream to = stream();
    call(stencil, from, to);
    from = std::move(to);
  }
  download(from);
  EXPECT_GT(engine.launches["stencil"], 1000);
  EXPECT_LE(engine.mostBytes, 3 * streamBytes);
  EXPECT_EQ(engine.bytesInUse, streamBytes);
}

TEST_F(Forced, NeedsNoMoreMemoryForMoreCalls) {
  Stream from = stream(), to = stream();
  const auto heapAfter = [&](int calls) {
    for (int i = 0; i < calls; ++i) {
      call(f, from, to);
      std::swap(from, to);
    }
    return mallinfo2().uordblks;
  };
  const std::size_t early = heapAfter(1200);
  EXPECT_LE(heapAfter(60'000), early + 16'000);
  EXPECT_EQ(engine.launches.size(), 1);
}

TEST_F(Forced, FreesWhatItHoldsBeforeAnAllocationFails) {
  const Stream in = stream(), between = stream(), out = stream(), idle = stream();
  engine.capacity = 5 * streamBytes;
  call(stencil, in, between);
  call(g, between, out);
  upload(in);
  download(between);
  ASSERT_EQ(engine.bytesInUse, engine.capacity);
  const Stream another = stream();
  EXPECT_THROW(stream(), device::Error);
}

TEST_F(Forced, LeavesALateFailureInAllThatFollows) {
  const Stream in = stream(), between = stream(), out = stream(), later = stream();
  engine.onLaunch = [](const std::string&) { throw device::Error("lost"); };
  runChain(in, between, out);
  engine.onLaunch = [](const std::string&) {};
  call(f, out, later);
  out->forgetDamage();
  EXPECT_FALSE(in->damage() || out->damage());
  EXPECT_TRUE(between->damage() && later->damage());
}

TEST_F(Policy, CompilesNothingForAShortRun) {
  const Stream in = stream(), between = stream(), out = stream();
  engine.onPrepare = [] { ADD_FAILURE(); };
  for (int i = 0; i < 20; ++i) runChain(in, between, out);
  EXPECT_THAT(engine.launches, ElementsAre(Pair("f", 20), Pair("g", 20)));
}

TEST_F(Policy, PutsOffAKernelWhoseFirstCallEndedAChain) {
  const Stream in = stream(), first = stream(), second = stream(), out = stream();
  for (int round = 0; round < 2; ++round) {
    call(f, in, first);
    call(f, first, second);
    call(g, second, out);
    EXPECT_EQ(engine.launches["g"], 1);
    download(out);
  }
  EXPECT_EQ(engine.launches["g"], 2);
}

TEST_F(SmallCaches, PutOffFewThreadsOnlyIfTheirElementsAreLarge) {
  constexpr std::uint32_t shortSide = 300;
  for (const std::uint8_t lanes : {1, 4}) {
    const std::size_t bytes = std::size_t{4} * lanes * shortSide * shortSide;
    const Stream in = device.allocate(bytes), out = device.allocate(bytes);
    const auto viewOf = [&](const Stream& target) {
      return device::View::rectangle(target.get(), 0, shortSide, shortSide, shortSide, {.lanes = lanes});
    };
    const device::View input = viewOf(in), output = viewOf(out);
    const auto kernel = device.load(shaderWith("mov r1, l0"), {"few"});
    engine.launches.clear();
    for (int call = 0; call < 2; ++call)
      kernel->launch({.inputs = {&input, 1}, .outputs = {&output, 1}, .threads = {{}, output.size}});
    EXPECT_EQ(engine.launches["few"], lanes == 1 ? 2 : 1);
  }
}

TEST_F(SmallCaches, PutOffALoopForBands) { EXPECT_LT(stepsThatRunAtOnce(stencil, 3000), 10); }

TEST_F(SmallCaches, PutOffAPartOfAStreamOnlyIfItIsMostOrABorderAmongOtherCalls) {
  const Stream from = stream(), to = stream();
  const auto isPutOff = [&](const Box& threads) {
    const device::View input = device::View::rectangle(from.get(), 0, side, side, side, {.lanes = 1});
    const device::View output = device::View::rectangle(to.get(), 0, side, side, side, {.lanes = 1});
    const std::map<std::string, int> before = engine.launches;
    stencil->launch({.inputs = {&input, 1}, .outputs = {&output, 1}, .threads = threads});
    return engine.launches == before;
  };
  const Box interior = Box::rectangle(1, 1, side - 2, side - 2), border = Box::rectangle(0, 0, 1, side);
  EXPECT_FALSE(isPutOff(interior)) << "a first call";
  EXPECT_FALSE(isPutOff(border));
  EXPECT_TRUE(isPutOff(interior));
  EXPECT_TRUE(isPutOff(border));
  EXPECT_FALSE(isPutOff(Box::rectangle(0, 0, side, side / 2)));
  EXPECT_EQ(engine.mostBytes, 2 * streamBytes);
}

TEST_F(SmallCaches, RunAPipelineWithoutBandsIfItUsesNoStreamAgain) {
  const std::array streams{stream(), stream(), stream(), stream()};
  for (int round = 0; round < 3; ++round) {
    for (std::size_t i = 1; i < streams.size(); ++i) call(stencil, streams[i - 1], streams[i]);
    download(streams.back());
  }
  EXPECT_THAT(engine.launches, ElementsAre(Pair("stencil", 9)));
}

TEST_F(MediumCaches, PutOffALoopOnlyIfItsBandsFitACoresOwn) {
  EXPECT_LT(stepsThatRunAtOnce(stencil, 3000), 10);
  const auto threeHundredRowsAway = device.load(
      shaderWith("dcl_literal l1, 0, 0x43960000, 0, 0\nadd r2, v0, l1\nsample_resource(0)_sampler(0) r1, r2.xy00"),
      {"stencil"});
  EXPECT_GT(stepsThatRunAtOnce(threeHundredRowsAway, 3000), 2700);
}

TEST_F(LargeCaches, LeaveALoopToRunAtOnce) { EXPECT_GT(stepsThatRunAtOnce(stencil, 3000), 2700); }

TEST_F(Policy, NeverWaitsForTheCompilerAndThenKeepsTheFasterWay) {
  for (const bool isFusedSlow : {false, true}) {
    const Stream in = stream(), between = stream(), out = stream();
    const auto last = device.load(shaderWith(isFusedSlow ? "mov r1, l0.y" : "mov r1, l0.x"), {"last"});
    const auto run = [&] {
      call(f, in, between);
      call(last, between, out);
      download(out);
    };
    const auto mayFinish = std::make_shared<std::binary_semaphore>(0);
    engine.onPrepare = [mayFinish] { mayFinish->acquire(); };
    engine.launches.clear();
    for (int i = 0; i < 1000; ++i) run();
    EXPECT_THAT(engine.launches, ElementsAre(Pair("f", 1000), Pair("last", 1000)));

    mayFinish->release();
    const std::string slow = isFusedSlow ? "f+last" : "last";
    engine.onLaunch = [&](const std::string& name) {
      if (name == slow) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    };
    for (int i = 0; i < 1000 && !engine.launches.contains("f+last");
         ++i, std::this_thread::sleep_for(std::chrono::milliseconds(1)))
      run();
    for (int i = 0; i < 10; ++i) run();
    engine.onLaunch = [](const std::string&) {};
    engine.launches.clear();
    run();
    EXPECT_EQ(engine.launches.contains("f+last"), !isFusedSlow);
  }
}

TEST_F(Policy, StopsHoldingBackAKernelThatNothingFusesWith) {
  const Stream in = stream(), out = stream();
  int atOnce = 0;
  for (int i = 1; i <= 200; ++i) {
    call(f, in, out);
    atOnce += engine.launches["f"] == i ? 1 : 0;
    download(out);
  }
  EXPECT_GE(atOnce, 185);
}

TEST_F(Policy, NeverStoresTheTermsOfAResidualForTheStepThatFollows) {
  Stream now = stream(), next = stream();
  const Stream terms = stream();
  const std::unique_ptr<device::Buffer> sums = device.allocateScratch(streamBytes);
  const auto step = [&] {
    call(stencil, now, next);
    call(f, now, terms);
    const device::View input = device::View::rectangle(terms.get(), 0, side, side, side, {.lanes = 1});
    const device::View output = device::View::rectangle(sums.get(), 0, side, side, side, {.lanes = 1});
    g->launch({.inputs = {&input, 1}, .outputs = {&output, 1}, .threads = Box::rectangle(0, 0, side, side)});
    std::swap(now, next);
  };
  engine.onLaunch = [](const std::string& name) {
    if (name == "f") std::this_thread::sleep_for(std::chrono::milliseconds(2));
  };
  for (int i = 0; i < 2000 && engine.launches["f+g"] < 30; ++i) step();
  engine.launches.clear();
  for (int i = 0; i < 100; ++i) step();
  EXPECT_THAT(engine.launches, ElementsAre(Pair("f+g", 100), Pair("stencil", 100)));
}

TEST_F(Policy, TakesTwoStepsOfAStencilAtOnceHoweverManyFieldsItHas) {
  constexpr unsigned fields = 4;
  std::string declarations, code;
  for (unsigned field = 0; field < fields; ++field) {
    declarations += fmt::format(R"(dcl_output_usage(generic) o{0}.xyzw
      dcl_resource_id({0})_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
    )",
                                field);
    for (const char* offset : {"xx", "xy", "yx", "xz", "zx"})
      code += fmt::format("add r1, v0, l0.{}xx\nsample_resource({})_sampler(0) r1, r1.xy00\nadd r0.x, r0, r1\n", offset,
                          field);
    code += fmt::format("mov o{}.x, r0\n", field);
  }
  const auto step = device.load(lift::Module(fmt::format(R"(il_ps_2_0
    dcl_input_position_interp(linear_noperspective) v0.xy__
    dcl_literal l0, 0, 0x3F800000, 0xBF800000, 0
    {}{}end)",
                                                         declarations, code)),
                                {"step"});
  std::vector<Stream> streams;
  std::vector<device::View> now, next;
  for (unsigned i = 0; i < 2 * fields; ++i)
    (i < fields ? now : next)
        .push_back(device::View::rectangle(streams.emplace_back(stream()).get(), 0, side, side, side, {.lanes = 1}));
  // Planning gets only a part of the run's time, so a slow machine needs many steps.
  for (int i = 0; i < 200'000 && !engine.launches.contains("step*2"); ++i) {
    step->launch({.inputs = now, .outputs = next, .threads = Box::rectangle(0, 0, side, side)});
    std::swap(now, next);
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  EXPECT_TRUE(engine.launches.contains("step*2"));
}

// A third step would save a sixth of a launch for each, but make the shader seven times as long.
TEST_F(Policy, TakesOnlyAsManyStepsOfASmall3DStencilAsPayForTheirCode) {
  lift::ShaderBuilder builder;
  ir::Editor& e = builder.editor();
  ir::Value total = e.read(0, 0, builder.position());
  for (unsigned axis = 0; axis < 3; ++axis) {
    for (const int distance : {-1, 1}) {
      ir::Operands place = builder.position();
      place[axis] = e.op(ir::Op::IAdd, place[axis], e.i32(distance));
      total = e.op(ir::Op::IAdd, e.op(ir::Op::IMul, total, total), e.read(0, 0, place));
      total = e.op(ir::Op::Xor, total, e.op(ir::Op::UShr, total, e.i32(7)));
    }
  }
  e.access(ir::Op::StoreOutput, 0, 0, total);
  const auto step = device.load(lift::Module(std::move(builder).finish()), {"step"});
  constexpr Extent size{32, 32, 32, 1};
  const Stream a = device.allocate(4 * countOf(size)), b = device.allocate(4 * countOf(size));
  device::View now{a.get(), 0, size, stridesOf(size), {.lanes = 1}}, next = now;
  next.buffer = b.get();
  for (int i = 0; i < 200'000 && !engine.launches.contains("step*2") && !engine.launches.contains("step*3"); ++i) {
    step->launch({.inputs = {&now, 1}, .outputs = {&next, 1}, .threads = {{}, size}});
    std::swap(now, next);
    std::this_thread::sleep_for(std::chrono::microseconds(10));
  }
  EXPECT_THAT(engine.launches, ElementsAre(testing::Key("step"), testing::Key("step*2")));
}

TEST_F(Policy, LetsThreadsLaunchSideBySide) {
  std::atomic<int> inside = 0;
  std::atomic<bool> haveMet = false;
  engine.onLaunch = [&](const std::string&) {
    if (++inside == 2) haveMet = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    --inside;
  };
  const std::array streams{stream(), stream(), stream(), stream(), stream(), stream()};
  const auto work = [&](std::size_t first) {
    for (int i = 0; i < 2000 && !haveMet; ++i) runChain(streams[first], streams[first + 1], streams[first + 2]);
  };
  std::future<void> other = std::async(std::launch::async, work, 3);
  work(0);
  other.get();
  EXPECT_TRUE(haveMet);
}

/// While one lives, another thread is in the engine's first launch of that name, as in a kernel that runs for long.
class LongKernel {
public:
  LongKernel(test::RecordingDevice& engine, const std::string& name, const std::function<void()>& start) {
    engine.onLaunch = [this, name](const std::string& launched) {
      if (launched != name || isTaken_.exchange(true)) return;
      hasBegun_.release();
      EXPECT_TRUE(mayEnd_.try_acquire_for(std::chrono::seconds(20))) << "another thread waited for the kernel";
    };
    thread_ = std::jthread(start);
    hasBegun_.acquire();
  }
  ~LongKernel() { mayEnd_.release(); }

private:
  std::atomic<bool> isTaken_ = false;
  std::binary_semaphore hasBegun_{0}, mayEnd_{0};
  std::jthread thread_;
};

TEST_F(Forced, MovesNoMemoryThatAnotherThreadsLaunchReads) {
  const Stream in = stream(), watched = stream(), out = stream(), seen = stream();
  const LongKernel watcher(engine, "stencil", [&] {
    const device::View input = device::View::rectangle(watched.get(), 0, side, side, side, {.lanes = 1}),
                       output = device::View::rectangle(seen.get(), 0, 1, 1, 1, {});
    stencil->launch({.inputs = {&input, 1}, .outputs = {&output, 1}, .threads = Box::rectangle(0, 0, 1, 1)});
  });
  // Put off, these would lend the watched stream's memory to `out`.
  call(f, in, watched);
  call(g, watched, out);
  EXPECT_THAT(engine.launches, ElementsAre(Pair("f", 1), Pair("g", 1)));
}

TEST_F(Forced, KeepsNoThreadWaitingBehindAnothersRecipes) {
  Stream in = stream();
  const Stream between = stream(), out = stream();
  {
    const LongKernel chain(engine, "f+g", [&] { runChain(in, between, out); });
    const std::size_t before = engine.bytesInUse;
    {
      const Stream a = stream(), b = stream();
      upload(a);
      call(stencil, a, b);
      download(b);
      EXPECT_FALSE(b->damage());
    }
    EXPECT_EQ(engine.bytesInUse, before);
    in.reset();
  }
  download(between);
  EXPECT_THAT(engine.launches, ElementsAre(Pair("f", 1), Pair("f+g", 1), Pair("stencil", 1)));
  EXPECT_EQ(engine.bytesInUse, 2 * streamBytes);
}

}  // namespace
