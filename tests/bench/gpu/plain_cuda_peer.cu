// Runs ../plain/kernels.h as a CUDA programmer would at first: a thread for each element, in blocks of 256.
#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "bench/gpu/cuda_peer.cuh"

#define BODY __device__

namespace bench::plain {

constexpr int warpWidth = 32;
/// What a thread of a sum adds up before it adds to the total.
constexpr int termsPerThread = 32;

int blocksOver(int count, int size) { return (count + size - 1) / size; }

template <class Body>
__global__ void runLine(int count, Body body) {
  if (column() < count) body(column());
}

/// The blocks are numbered in x alone, since y and z are limited to 65,535.
template <class Body>
__global__ void runPlanes(int width, int height, int blocksAcross, Body body) {
  const int x = blockIdx.x % blocksAcross * blockDim.x + threadIdx.x;
  const int y = blockIdx.x / blocksAcross * blockDim.y + threadIdx.y;
  if (x < width && y < height) body(x, y, blockIdx.y);
}

template <class Body>
void forEach(int count, Body body) {
  runLine<<<blocksOver(count, blockSize), blockSize>>>(count, body);
}

template <class Body>
void forEach(int width, int height, int depth, Body body) {
  const int blockWidth = std::min(width, warpWidth), blockHeight = blockSize / blockWidth;
  const int across = blocksOver(width, blockWidth);
  const dim3 blocks(across * blocksOver(height, blockHeight), depth);
  runPlanes<<<blocks, dim3(blockWidth, blockHeight)>>>(width, height, across, body);
}

template <class Body>
struct InOnePlane {
  Body body;
  __device__ void operator()(int x, int y, int /*z*/) const { body(x, y); }
};

template <class Body>
void forEach(int width, int height, Body body) {
  forEach(width, height, 1, InOnePlane<Body>{body});
}

void copyBytes(void* target, const void* source, std::size_t bytes) {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault));
}

__global__ void sumPartsOfRows(const float* a, float* totals, int width) {
  const int first = blockIdx.y * blockSize * termsPerThread, end = min(first + blockSize * termsPerThread, width);
  float total = 0;
  for (int x = first + threadIdx.x; x < end; x += blockSize) total += a[blockIdx.x * width + x];
  total = cub::BlockReduce<float, blockSize>().Sum(total);
  if (threadIdx.x == 0) atomicAdd(&totals[blockIdx.x], total);
}

void sumRows(const float* a, float* totals, int width, int height) {
  if (width <= termsPerThread) {
    return forEach(height, [=] BODY(int y) {
      float total = 0;
      for (int x = 0; x < width; ++x) total += a[y * width + x];
      totals[y] = total;
    });
  }
  check(cudaMemsetAsync(totals, 0, height * sizeof(float)));
  sumPartsOfRows<<<dim3(height, blocksOver(width, blockSize * termsPerThread)), blockSize>>>(a, totals, width);
}

void sumColumns(const float* a, float* totals, int width, int height) {
  check(cudaMemsetAsync(totals, 0, width * sizeof(float)));
  forEach(width, blocksOver(height, termsPerThread), [=] BODY(int x, int part) {
    float total = 0;
    for (int y = part * termsPerThread; y < min((part + 1) * termsPerThread, height); ++y) total += a[y * width + x];
    atomicAdd(&totals[x], total);
  });
}

}  // namespace bench::plain

#include "bench/plain/kernels.h"

namespace bench {
namespace {

class PlainPeer final : public CudaPeer {
public:
  Suite suite() const override { return Suite::Ordinary; }
  void call(const Call& call) override {
    plain::run(call);
    check(cudaGetLastError());
  }
};

}  // namespace
}  // namespace bench

bench::Peer* makePeer() { return bench::hasGpu() ? new bench::PlainPeer : nullptr; }
