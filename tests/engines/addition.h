// The simplest shader, for tests of what surrounds it.
#pragma once

#include <bit>
#include <numeric>
#include <thread>

#include "engines/harness.h"

namespace brcc::test {

inline constexpr const char* adder = R"(il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_output_generic o0
dcl_cb cb0[1]
sample_resource(0)_sampler(0) r0, v0.xy00
add o0, r0, cb0[0]
end
)";
inline constexpr device::Format floats{device::Channel::Word, 1};

inline Job addition(const std::vector<float>& values, float addend) {
  const auto count = static_cast<std::uint32_t>(values.size());
  return {adder, {{floats, count, 1, 0, 0, bytesOf(values)}}, {{floats, count}},
          {},    {{{std::bit_cast<std::uint32_t>(addend)}}},  {0, 0, count, 1}};
}

inline bool adds(device::Device& device) {
  return run(device, addition({1, 2, 3}, 10))[0] == bytesOf<float>({11, 12, 13});
}

/// Uploads, adds in place and downloads, with nothing waited for in between.
inline void expectPipelineWorks(device::Device& device, std::uint32_t count, float addend, device::Program& program) {
  std::vector<float> source(count), target(count);
  std::iota(source.begin(), source.end(), 0.0F);
  const std::size_t bytes = count * sizeof(float);
  const auto buffer = device.allocate(bytes);
  const std::array views{device::View::rectangle(buffer.get(), 0, count, 1, count, floats)};
  const std::vector<device::ConstantSlot> slots{{std::bit_cast<std::uint32_t>(addend)}};
  const std::array<std::span<const device::ConstantSlot>, 1> constants{slots};

  const device::Ticket first = device.upload(source.data(), *buffer, {bytes});
  program.launch({views, views, {}, constants, Box::rectangle(0, 0, count, 1)});
  const device::Ticket last = device.download(*buffer, target.data(), {bytes});
  while (!device.isFinished(last)) std::this_thread::yield();
  EXPECT_TRUE(device.isFinished(first));
  for (float& value : source) value += addend;
  EXPECT_TRUE(target == source);
}

}  // namespace brcc::test
