// Times CAL++'s example programs, as they are, beside the same algorithms in CUDA.
// Usage: calpp_bench FOLDER, which holds the executables matrixmult2, matrixmult3 and nbody.
#include <thrust/device_vector.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/kernels/timing.h"

namespace {

constexpr int rounds = 2;
constexpr int launchesOfProduct = 100;  ///< As many as the examples time.
constexpr int side = 8;                 ///< Of the block of the product that a thread computes.
constexpr int bodiesPerThread = 8, bodiesPerTile = 64;
constexpr float softening = 50, timeStep = 0.005f;

using In = const float4* __restrict__;
using Block = float4[side][side / 4];

__device__ void addScaled(float4& sum, float a, float4 b) {
  sum = {fmaf(a, b.x, sum.x), fmaf(a, b.y, sum.y), fmaf(a, b.z, sum.z), fmaf(a, b.w, sum.w)};
}

__device__ int firstColumn() { return side / 4 * (blockIdx.x * blockDim.x + threadIdx.x); }
__device__ int firstRow() { return side * (blockIdx.y * blockDim.y + threadIdx.y); }

__device__ void store(const Block& block, float4* result, int pitch) {
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side / 4; ++j) result[(firstRow() + i) * pitch + firstColumn() + j] = block[i][j];
  }
}

__global__ void transposedProduct(In a, In b, float4* result, int pitch) {
  Block block = {};
#pragma unroll 2
  for (int k = 0; k < 4 * pitch; ++k) {
    for (int i = 0; i < side / 4; ++i) {
      const float4 left = a[k * pitch + firstRow() / 4 + i];
      for (int j = 0; j < side / 4; ++j) {
        const float4 right = b[k * pitch + firstColumn() + j];
        addScaled(block[4 * i][j], left.x, right);
        addScaled(block[4 * i + 1][j], left.y, right);
        addScaled(block[4 * i + 2][j], left.z, right);
        addScaled(block[4 * i + 3][j], left.w, right);
      }
    }
  }
  store(block, result, pitch);
}

__global__ void product(In a, In b, float4* result, int pitch) {
  Block block = {};
  for (int k = 0; k < pitch; ++k) {
    for (int i = 0; i < side; ++i) {
      const float4 left = a[(firstRow() + i) * pitch + k];
      for (int j = 0; j < side / 4; ++j) {
        const float4* right = b + 4 * k * pitch + firstColumn() + j;
        addScaled(block[i][j], left.x, right[0]);
        addScaled(block[i][j], left.y, right[pitch]);
        addScaled(block[i][j], left.z, right[2 * pitch]);
        addScaled(block[i][j], left.w, right[3 * pitch]);
      }
    }
  }
  store(block, result, pitch);
}

/// `state` and `next` hold the positions, with the mass in w, and then the velocities.
template <int Unrolling>
__global__ void nbody(In state, float4* next, int count) {
  const int stride = gridDim.x * blockDim.x * bodiesPerThread;
  for (int first = (blockIdx.x * blockDim.x + threadIdx.x) * bodiesPerThread; first < count; first += stride) {
    float4 own[bodiesPerThread], pull[bodiesPerThread] = {};
    for (int i = 0; i < bodiesPerThread; ++i) own[i] = state[first + i];
    for (int tile = 0; tile < count; tile += bodiesPerTile) {
#pragma unroll Unrolling
      for (int j = 0; j < bodiesPerTile; ++j) {
        const float4 other = state[tile + (threadIdx.x + j) % bodiesPerTile];
        for (int i = 0; i < bodiesPerThread; ++i) {
          const float4 d{own[i].x - other.x, own[i].y - other.y, own[i].z - other.z};
          const float inverse = rsqrtf(fmaf(d.x, d.x, fmaf(d.y, d.y, fmaf(d.z, d.z, softening))));
          addScaled(pull[i], other.w * (inverse * inverse * inverse), d);
        }
      }
    }
    for (int i = 0; i < bodiesPerThread; ++i) {
      const float4 a{pull[i].x, pull[i].y, pull[i].z};
      float4 velocity = state[count + first + i];
      velocity.w = 0;
      addScaled(own[i], timeStep, velocity);
      addScaled(own[i], 0.5f * timeStep * timeStep, a);
      addScaled(velocity, timeStep, a);
      next[first + i] = own[i];
      next[count + first + i] = velocity;
    }
  }
}

/// Small whole numbers, whose sums of products are exact, and room for a result.
struct Data {
  explicit Data(std::size_t count) : host(count), result(count) {
    std::generate(host.begin(), host.end(), [] { return static_cast<float>(std::rand() % 47 + 3); });
    input = host;
  }
  const float4* in() const { return reinterpret_cast<const float4*>(input.data().get()); }
  float4* out() { return reinterpret_cast<float4*>(result.data().get()); }

  std::vector<float> host;
  thrust::device_vector<float> input, result;
};

void require(bool condition, const std::string& failure) {
  if (!condition) throw std::runtime_error(failure);
}

/// Waits for each launch, as the examples do.
template <class Launch>
double millisecondsFor(int launches, Launch launch) {
  return 1e3 * bench::secondsFor([&] {
           for (int i = 0; i < launches; ++i) {
             launch();
             require(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess, "a launch failed");
           }
         });
}

double timeProduct(int size, bool isTransposed) {
  Data data(2 * size * size);
  const float4* right = data.in() + size * size / 4;
  const auto kernel = isTransposed ? transposedProduct : product;
  double best = std::numeric_limits<double>::infinity();
  for (const dim3 group : {dim3(32, 8), dim3(16, 16), dim3(16, 8), dim3(8, 8)}) {
    const dim3 grid(size / side / group.x, size / side / group.y);
    const auto launch = [&] { kernel<<<grid, group>>>(data.in(), right, data.out(), size / 4); };
    for (int round = 0; round < rounds; ++round) best = std::min(best, millisecondsFor(launchesOfProduct, launch));
  }
  for (int row = 0; row < size; row += 31) {
    const int column = size - 1 - row;
    float sum = 0;
    for (int k = 0; k < size; ++k)
      sum += data.host[isTransposed ? k * size + row : row * size + k] * data.host[(size + k) * size + column];
    require(sum == data.result[row * size + column], "CUDA's product is wrong");
  }
  return best;
}

double timeNbody(int threads) {
  // The example's 500,000, which it rounds up to whole turns of its threads.
  const int turn = threads * bodiesPerThread, bodies = (500'000 + turn - 1) / turn * turn;
  Data data(8 * bodies);
  double best = std::numeric_limits<double>::infinity();
  for (const auto kernel : {nbody<4>, nbody<32>}) {
    for (const int group : {32, 64, 256})
      best = std::min(best,
                      millisecondsFor(1, [&] { kernel<<<threads / group, group>>>(data.in(), data.out(), bodies); }));
  }
  const auto* state = reinterpret_cast<const float4*>(data.host.data());
  double pull = 0, scale = 0;
  for (int j = 0; j < bodies; ++j) {
    const double x = state[0].x - state[j].x, y = state[0].y - state[j].y, z = state[0].z - state[j].z;
    const double term = x * state[j].w * std::pow(x * x + y * y + z * z + softening, -1.5);
    pull += term;
    scale += std::abs(term);
  }
  const double found = (data.result[4 * bodies] - state[bodies].x) / timeStep;
  require(std::abs(found - pull) < 1e-3 * scale, "CUDA's n-body is wrong");
  return best;
}

/// The least time that the program prints. Its first run fills the cache of kernels.
double timeExample(const std::string& command) {
  double best = std::numeric_limits<double>::infinity();
  for (int round = 0; round < rounds; ++round) {
    FILE* pipe = popen(command.c_str(), "r");
    require(pipe != nullptr, "cannot run " + command);
    std::string output(4096, '\0');
    output.resize(std::fread(output.data(), 1, output.size(), pipe));
    const std::string label = "execution time ";
    const std::size_t place = output.find(label);
    require(pclose(pipe) == 0 && place != std::string::npos, command + " failed");
    best = std::min(best, std::stod(output.substr(place + label.size())));
  }
  return best;
}

void compare(const char* name, const std::string& command, double peer) {
  // The examples run on every device, and `opencl` would add the CPU's.
  const double own = timeExample("BRT_RUNTIME=cal " + command);
  std::printf("| %s | %.1f | %.1f | %.2f |\n", name, own, peer, peer / own);
  std::fflush(stdout);
}

}  // namespace

int main(int count, char** arguments) try {
  require(count == 2 && chdir(arguments[1]) == 0, "usage: calpp_bench FOLDER");
  cudaDeviceProp properties;
  require(cudaGetDeviceProperties(&properties, 0) == cudaSuccess, "there is no GPU");
  std::printf("%s\n\n| Example | Brook+ ms | CUDA ms | Speed beside CUDA |\n|---|--:|--:|--:|\n", properties.name);
  compare("`matrixmult2`, 2048²", "./matrixmult2", timeProduct(2048, true));
  compare("`matrixmult3`, 3072²", "./matrixmult3", timeProduct(3072, false));
  // The example starts 256 threads for each SIMD of the target.
  compare("`nbody` as 770", "BRT_CAL_TARGET=770 ./nbody", timeNbody(10 * 256));
  compare("`nbody` as Cypress", "BRT_CAL_TARGET=cypress ./nbody", timeNbody(20 * 256));
  std::printf("\nCUDA's n-body with a thread for every %d bodies: %.1f ms\n", bodiesPerThread,
              timeNbody(512'000 / bodiesPerThread));
} catch (const std::exception& error) {
  std::fprintf(stderr, "calpp_bench: %s\n", error.what());
  return 1;
}
