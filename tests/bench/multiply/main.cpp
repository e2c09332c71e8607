// What --multiply=legacy costs in pair-force kernels, on the engine of BRT_RUNTIME.
#include <fmt/format.h>

#include <cmath>
#include <random>

#include "bench/kernels/timing.h"
#include "brook/stanford/System.h"
#include "harness/runner.h"

namespace {

using namespace brcc;

struct Force {
  const char* name;
  const char* scale;  ///< Statements that set `scale` from `other` and the squared distance `r2`.
};

constexpr std::array forces{
    Force{"gravity", "float inverse = rsqrt(r2 + 0.01f); scale = other.w * inverse * inverse * inverse;"},
    Force{"Lennard-Jones and Coulomb", R"(
      float inverse = rsqrt(r2 + 0.01f), inverse2 = inverse * inverse;
      float sigma2 = (me.w + other.w) * (me.w + other.w) * inverse2, sigma6 = sigma2 * sigma2 * sigma2;
      scale = (other.w * (12 * sigma6 - 6) * sigma6 + me.w * other.w * inverse) * inverse2;)"},
    Force{"gravity, masking an infinite term", R"(
      float inverse = rsqrt(r2), isOther = j != instance().x;
      scale = isOther * inverse * inverse * inverse * other.w;)"},
};

signature::CompiledKernel compile(const Force& force, std::string_view flags) {
  const std::string source = fmt::format(R"(kernel void k(float4 me<>, float4 all[], int count, out float3 force<>) {{
    for (int j = 0; j < count; ++j) {{
      float4 other = all[j];
      float3 d = other.xyz - me.xyz;
      float r2 = dot(d, d), scale;
      {}
      force += scale * d;
    }}
  }})",
                                         force.scale);
  return harness::compile(source, flags)->kernels.at(0);
}

}  // namespace

int main(int argc, char** argv) try {
  const unsigned count = argc > 1 ? std::stoul(argv[1]) : 8192;
  std::vector<float> bodies(std::size_t{4} * count);
  std::ranges::generate(bodies,
                        [random = std::mt19937()]() mutable { return std::generate_canonical<float, 24>(random); });
  const harness::Data input = harness::Data::of(bodies, {count});

  char* device = nullptr;
  int threads = 0;
  if (brook::initialize(nullptr, nullptr, &device, &threads) == nullptr) throw std::runtime_error("there is no device");
  fmt::print("{}\n\n| Kernel | IEEE ms | Legacy ms | Ratio |\n|---|--:|--:|--:|\n", device);
  for (const Force& force : forces) {
    const std::array kernels{compile(force, "--multiply=ieee"), compile(force, "--multiply=legacy")};
    std::array best{HUGE_VAL, HUGE_VAL};
    for (unsigned turn = 0; turn < 30; ++turn) {
      std::vector arguments{input, input, harness::Data::of(std::vector{count}), input};
      const double seconds = bench::secondsFor([&] { harness::run(kernels[turn % 2], arguments); });
      best[turn % 2] = std::min(best[turn % 2], seconds);
    }
    fmt::print("| {} | {:.1f} | {:.1f} | {:.2f} |\n", force.name, best[0] * 1e3, best[1] * 1e3, best[1] / best[0]);
  }
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
