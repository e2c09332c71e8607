// nvrtc_code FIRST COUNT
//
// Prints the shaders of random kernels as CUDA C, and has NVRTC compile them. It runs nothing.
#include <fmt/format.h>

#include "differential/generator.h"
#include "runtime/device/shader.h"
#include "runtime/engines/cuda/nvrtc.h"

using namespace brcc;

namespace {

constexpr int skipped = 77, newestDriver = 13000, architecture = 90;

/// What random kernels lack.
constexpr const char* others = R"(
kernel void atomics(int i<>, out int a[], out uint b[], out float c[]) {
  c[0] = atomicAdd(c[i], 0.5f) + atomicMin(a[i], i) + atomicMax(b[i], 2u) + atomicCAS(a[1], i, 3) + atomicXor(b[2], 1u);
}
kernel void bins(float x<>, out float sums[]) { atomicAdd(sums[(int)x], x); }
reduce void sum(float a<>, reduce float total<>) { total += a; }
kernel void large(int i<>, out float o<>) {
  float table[16000];
  for (int k = 0; k < 16000; ++k) table[k] = sin(k * i);
  o = table[i];
})";

unsigned compileAll(const cuda::Nvrtc& compiler, const std::string& source, const std::string& flags) {
  const gpu::Dialect dialect{.spellings = &gpu::cudaC,
                             .ordersZeros = true,
                             .convertsNanToZero = true,
                             .overlapsLaunches = true,
                             .privateBytesPerGroup = gpu::privateBytesPerGpuGroup,
                             .pixelsPerGroup = gpu::usualGroupSize};
  unsigned count = 0;
  const auto compilation = harness::compile(source, flags + " -w0");
  for (const signature::CompiledKernel& kernel : compilation->kernels) {
    for (const auto* shaders : {&kernel.general, &kernel.grouped}) {
      for (const std::string& text : *shaders) {
        const lift::Shader shader = lift::lift(device::readShader(text));
        const device::Format format{static_cast<device::Channel>(count % 5), static_cast<std::uint8_t>(count % 4 + 1)};
        compiler.compile(gpu::translate(shader, lift::Specialisation(shader, format), {}, dialect));
        ++count;
      }
    }
  }
  return count;
}

}  // namespace

int main(int argc, char** argv) {
  std::optional<cuda::Nvrtc> compiler;
  try {
    if (argc != 3) throw std::invalid_argument("usage: nvrtc_code FIRST COUNT");
    compiler = cuda::Nvrtc::find(newestDriver, architecture);
    unsigned count = compileAll(*compiler, others, "");
    for (std::uint64_t seed = std::stoull(argv[1]), end = seed + std::stoull(argv[2]); seed < end; ++seed) {
      const differential::Case test = differential::generate(seed, true);
      count += compileAll(*compiler, test.source, test.flags);
    }
    fmt::print("{} compiled {} shaders\n", compiler->version(), count);
    return 0;
  } catch (const std::exception& error) {
    std::printf("%s\n", error.what());
    return compiler || argc != 3 ? 1 : skipped;
  }
}
