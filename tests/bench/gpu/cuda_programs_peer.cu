// The passes of fused_peer.h in CUDA. Element-wise passes move float4, and stencils of stencils use shared memory.
#include <algorithm>

#include "bench/gpu/cuda_peer.cuh"
#include "bench/programs/fused_peer.h"

namespace bench {
namespace {

/// A block of a stencil covers this many pixels, and each of its threads a column of `rowsPerThread`.
constexpr int tileWidth = 64, tileHeight = 32, threadRows = blockSize / tileWidth, rowsPerThread = tileHeight / threadRows;

__device__ void addTo(double* total, float term) {
  __shared__ float warps[blockSize / 32];
  for (int distance = 16; distance != 0; distance /= 2) term += __shfl_down_sync(~0U, term, distance);
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  if (thread % 32 == 0) warps[thread / 32] = term;
  __syncthreads();
  if (thread != 0) return;
  for (int warp = 1; warp < blockSize / 32; ++warp) term += warps[warp];
  atomicAdd(total, term);
}

/// `Body::at` gets an element of each array. `reads` and `writes` are masks of the four.
template <class Body, unsigned reads, unsigned writes, bool sums>
__global__ void elementwise(Arrays s, double* total) {
  float* const arrays[] = {s.a, s.b, s.c, s.d};
  float sum = 0;
  for (int i = column(); i < s.width * s.height / 4; i += gridDim.x * blockSize) {
    float4 v[4]{};
#pragma unroll
    for (int n = 0; n < 4; ++n)
      if (reads >> n & 1) v[n] = reinterpret_cast<const float4*>(arrays[n])[i];
    sum += Body::at(v[0].x, v[1].x, v[2].x, v[3].x, s.k) + Body::at(v[0].y, v[1].y, v[2].y, v[3].y, s.k) +
           Body::at(v[0].z, v[1].z, v[2].z, v[3].z, s.k) + Body::at(v[0].w, v[1].w, v[2].w, v[3].w, s.k);
#pragma unroll
    for (int n = 0; n < 4; ++n)
      if (writes >> n & 1) reinterpret_cast<float4*>(arrays[n])[i] = v[n];
  }
  if (sums) addTo(total, sum);
}

__device__ float normal(float d) {
  const float k = 1.0F / (1.0F + 0.2316419F * fabsf(d));
  const float series =
      k * (0.31938153F + k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
  const float tail = 0.39894228F * expf(-0.5F * d * d) * series;
  return d > 0 ? 1.0F - tail : tail;
}

#define BODY(Name, ...)                                                                            \
  struct Name {                                                                                    \
    static __device__ float at(float& a, float& b, float& c, float& d, float k) { __VA_ARGS__; } \
  }
BODY(Distance, return (a - b) * (a - b));
BODY(Formula, const float t = 2 * a - 0.5F * b; return c = fminf(fmaxf(t * t, 0.25F), 2));
BODY(Price, const float spread = 0.3F * sqrtf(c), d1 = (logf(a / b) + 0.065F * c) / spread;
     return d = a * normal(d1) - b * expf(-0.02F * c) * normal(d1 - spread));
BODY(Squares, return a * a);
BODY(Scale, return b = k * a);
BODY(Descend, c += k * a; d -= k * b; return d * d);

__device__ int indexOf(const Arrays& s, int x, int y) {
  return min(max(y, 0), s.height - 1) * s.width + min(max(x, 0), s.width - 1);
}

/// Walks down a column of `field`. `body` gets an index, the value there and the sum of its neighbours.
template <class Field, class Body>
__device__ float downColumn(const Arrays& s, Field field, Body body) {
  const int x = column(), top = row() * rowsPerThread;
  if (x >= s.width || top >= s.height) return 0;
  float values[rowsPerThread + 2], beside[rowsPerThread], sum = 0;
#pragma unroll
  for (int i = 0; i < rowsPerThread + 2; ++i) values[i] = field(indexOf(s, x, top + i - 1));
#pragma unroll
  for (int i = 0; i < rowsPerThread; ++i) beside[i] = field(indexOf(s, x - 1, top + i)) + field(indexOf(s, x + 1, top + i));
#pragma unroll
  for (int i = 0; i < rowsPerThread; ++i) sum += body(i, (top + i) * s.width + x, values[i + 1], beside[i] + values[i] + values[i + 2]);
  return sum;
}

/// Loads a thread's own elements before any store could be in their way.
__device__ void loadColumn(const Arrays& s, const float* array, float (&values)[rowsPerThread]) {
#pragma unroll
  for (int i = 0; i < rowsPerThread; ++i) values[i] = array[indexOf(s, column(), row() * rowsPerThread + i)];
}

__global__ void relax(Arrays s, double* total) {
  float source[rowsPerThread];
  loadColumn(s, s.b, source);
  addTo(total, downColumn(s, [&](int at) { return __ldg(s.a + at); }, [&](int i, int at, float u, float neighbours) {
    const float next = s.c[at] = 0.25F * (neighbours + source[i]);
    return (next - u) * (next - u);
  }));
}

__global__ void direction(Arrays s, double* total) {
  const auto next = [&](int at) { return __ldg(s.a + at) + s.k * __ldg(s.b + at); };
  addTo(total, downColumn(s, next, [&](int, int at, float p, float neighbours) {
    s.c[at] = p;
    return p * (s.d[at] = 4.0001F * p - neighbours);
  }));
}

__global__ void wave(Arrays s) {
  float speed[rowsPerThread];
  loadColumn(s, s.b, speed);
  downColumn(s, [&](int at) { return __ldg(s.a + at); }, [&](int i, int at, float u, float neighbours) {
    return s.c[at] = u + (s.b[at] = speed[i] + s.k * (neighbours - 4 * u));
  });
}

__global__ void sharpen(Arrays s) {
  const int x = column(), top = row() * rowsPerThread;
  if (x >= s.width || top >= s.height) return;
  float own[rowsPerThread + 4], across[rowsPerThread + 4];
#pragma unroll
  for (int i = 0; i < rowsPerThread + 4; ++i) {
    const auto at = [&](int offset) { return __ldg(s.a + indexOf(s, x + offset, top + i - 2)); };
    own[i] = at(0);
    across[i] = 0.0625F * (at(-2) + at(2)) + 0.25F * (at(-1) + at(1)) + 0.375F * own[i];
  }
#pragma unroll
  for (int i = 0; i < rowsPerThread; ++i) {
    const float blurred =
        0.0625F * (across[i] + across[i + 4]) + 0.25F * (across[i + 1] + across[i + 3]) + 0.375F * across[i + 2];
    s.b[(top + i) * s.width + x] = __saturatef(own[i + 2] + 1.5F * (own[i + 2] - blurred));
  }
}

__global__ void edges(Arrays s) {
  __shared__ float grey[tileHeight + 4][tileWidth + 4], blurred[tileHeight + 2][tileWidth + 2];
  const int left = blockIdx.x * tileWidth, top = blockIdx.y * tileHeight, thread = threadIdx.y * tileWidth + threadIdx.x;
#pragma unroll
  for (int i = thread; i < (tileHeight + 4) * (tileWidth + 4); i += blockSize) {
    const int x = i % (tileWidth + 4), y = i / (tileWidth + 4);
    const uchar4 colour = __ldg(reinterpret_cast<const uchar4*>(s.a) + indexOf(s, left + x - 2, top + y - 2));
    grey[y][x] = 0.299F * colour.x + 0.587F * colour.y + 0.114F * colour.z;
  }
  __syncthreads();
  for (int i = thread; i < (tileHeight + 2) * (tileWidth + 2); i += blockSize) {
    const int x = min(max(left + i % (tileWidth + 2) - 1, 0), s.width - 1) - left + 2;
    const int y = min(max(top + i / (tileWidth + 2) - 1, 0), s.height - 1) - top + 2;
    const auto along = [&](int line) { return grey[line][x - 1] + grey[line][x] + grey[line][x + 1]; };
    (&blurred[0][0])[i] = (along(y - 1) + along(y) + along(y + 1)) * (1 / 9.0F);
  }
  __syncthreads();
  if (column() >= s.width) return;
#pragma unroll
  for (int i = 0; i < rowsPerThread; ++i) {
    const int x = threadIdx.x + 1, y = threadIdx.y * rowsPerThread + i + 1;
    const auto& b = blurred;
    const float across = b[y - 1][x + 1] + 2 * b[y][x + 1] + b[y + 1][x + 1] - b[y - 1][x - 1] - 2 * b[y][x - 1] - b[y + 1][x - 1];
    const float down = b[y + 1][x - 1] + 2 * b[y + 1][x] + b[y + 1][x + 1] - b[y - 1][x - 1] - 2 * b[y - 1][x] - b[y - 1][x + 1];
    s.b[(top + y - 1) * s.width + column()] = sqrtf(across * across + down * down) > s.k ? 1 : 0;
  }
}

/// Sizes are multiples of 4, and heights of a tile's.
class CudaProgramsPeer final : public CudaPeer, public FusedPeer {
public:
  CudaProgramsPeer() {
    check(cudaMalloc(&total_, sizeof *total_));
    check(cudaMemset(total_, 0, sizeof *total_));
  }

  Peer& machine() override { return *this; }

  float runPass(Pass pass, const Arrays& s) override {
    constexpr int blocksOfSum = 4096;
    const int blocks = (s.width * s.height / 4 - 1) / blockSize + 1, few = std::min(blocks, blocksOfSum);
    const dim3 tiles((s.width - 1) / tileWidth + 1, s.height / tileHeight), threads(tileWidth, threadRows);
    switch (pass) {
      case Pass::Distance: elementwise<Distance, 0b0011, 0, true><<<few, blockSize>>>(s, total_); return takeTotal();
      case Pass::Squares: elementwise<Squares, 0b0001, 0, true><<<few, blockSize>>>(s, total_); return takeTotal();
      case Pass::Descend: elementwise<Descend, 0b1111, 0b1100, true><<<few, blockSize>>>(s, total_); return takeTotal();
      case Pass::Relax: relax<<<tiles, threads>>>(s, total_); return takeTotal();
      case Pass::Direction: direction<<<tiles, threads>>>(s, total_); return takeTotal();
      case Pass::Formula: elementwise<Formula, 0b0011, 0b0100, false><<<blocks, blockSize>>>(s, total_); break;
      case Pass::Price: elementwise<Price, 0b0111, 0b1000, false><<<blocks, blockSize>>>(s, total_); break;
      case Pass::Scale: elementwise<Scale, 0b0001, 0b0010, false><<<blocks, blockSize>>>(s, total_); break;
      case Pass::Wave: wave<<<tiles, threads>>>(s); break;
      case Pass::Sharpen: sharpen<<<tiles, threads>>>(s); break;
      case Pass::Edges: edges<<<tiles, threads>>>(s); break;
    }
    return 0;
  }

private:
  float takeTotal() {
    double total = 0;
    copy(&total, total_, sizeof total);
    check(cudaMemsetAsync(total_, 0, sizeof total));
    return static_cast<float>(total);
  }

  double* total_ = nullptr;
};

}  // namespace
}  // namespace bench

bench::FusedPeer* makeFusedPeer() { return bench::hasGpu() ? new bench::CudaProgramsPeer : nullptr; }
