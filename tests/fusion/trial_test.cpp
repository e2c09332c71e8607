// Which fused shaders stay after they have been timed.
#include "runtime/fusion/planning/trial.h"

#include <gtest/gtest.h>

#include <thread>

#include "fusion/recording_device.h"

namespace brcc::fusion {
namespace {

/// Of a shader that takes no time, in place of steps that take two milliseconds in all.
std::string verdictOn(unsigned steps) {
  test::RecordingDevice device(test::RecordingDevice::cpu(1 << 20));
  const cache::DiskCache savings({}, "test");
  Trial trial(device, Mode::WherePaying, "fused", steps, lift::Module("il_ps_2_0\nend\n"), savings);
  trial.count(device.info().tuning().worthCompiling);
  trial.prepare({{}, {}});
  while (trial.status().ends_with("being compiled")) trial.count(0);

  MemoryPool pool(device);
  Batch batch(device, pool, Mode::WherePaying);
  const auto apart = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return 0;
  };
  while (trial.status().starts_with("timed")) trial.run([] { return 0; }, apart, batch);
  return std::string(trial.status());
}

TEST(Trial, CountsWhatItCostsToPutTheStepsOff) {
  EXPECT_EQ(verdictOn(2), "fused");
  EXPECT_EQ(verdictOn(1'000'000), "not fused: it was timed, and gains too little");
}

}  // namespace
}  // namespace brcc::fusion
