// The loops of simulations/peer_programs.h in CUDA: a launch for each, with a thread for each element. If the variable
// AS_GRAPH is set, steps in which the host reads nothing are captured once and replayed as a graph.
#include <cub/block/block_reduce.cuh>
#include <cstdlib>
#include <map>
#include <memory>
#include <vector>

#define ANYWHERE __host__ __device__ inline
#define BODY(...) [=] __device__(__VA_ARGS__)
#define SIMD_SUMS(...)

#include "bench/gpu/cuda_peer.cuh"
#include "bench/simulations/cell.h"

namespace bench {

template <class T>
class Array {
public:
  explicit Array(std::size_t count) : Array(std::vector<T>(count)) {}
  explicit Array(const std::vector<T>& elements) : count_(elements.size()) {
    T* memory = nullptr;
    check(cudaMalloc(&memory, count_ * sizeof(T)));
    elements_.reset(memory, cudaFree);
    check(cudaMemcpy(memory, elements.data(), count_ * sizeof(T), cudaMemcpyDefault));
  }
  operator T*() { return elements_.get(); }
  std::vector<T> toHost() const {
    std::vector<T> elements(count_);
    check(cudaMemcpy(elements.data(), elements_.get(), count_ * sizeof(T), cudaMemcpyDefault));
    return elements;
  }

private:
  std::size_t count_;
  std::shared_ptr<T> elements_;
};

__device__ inline float reciprocalRoot(float x) { return rsqrtf(x); }

inline int blocksFor(int count, int size = blockSize) { return (count + size - 1) / size; }

template <class Body>
__global__ void eachKernel(int width, int height, Body body) {
  if (column() < width && row() < height) body(column(), row(), static_cast<int>(blockIdx.z));
}
template <class Body>
void eachInBox(int width, int height, int depth, Body body) {
  const dim3 block = height == 1 ? dim3(blockSize) : dim3(32, blockSize / 32);
  const dim3 grid(blocksFor(width, block.x), blocksFor(height, block.y), depth);
  eachKernel<<<grid, block, 0, cudaStreamPerThread>>>(width, height, body);
}

template <bool IsVectorised = true, class Body>
void each(int count, Body body) {
  eachInBox(count, 1, 1, BODY(int i, int, int) { body(i); });
}
template <class Body>
void eachInRows(int width, int height, Body body) {
  eachInBox(width, height, 1, BODY(int x, int y, int) { body(x, y); });
}
template <class Body>
void eachInRuns(int count, int length, Body body) {
  each(count, BODY(int i) { body(i & -length, i & (length - 1)); });
}
template <Border Kind, class Body>
void eachInGrid(int n, int planes, Body body) {
  eachInBox(n, n, planes, BODY(int x, int y, int z) { body(Cell::in<Kind>(n, x, y, z)); });
}

/// Enough to fill the device.
constexpr int mostBlocks = 2048;

template <class Body>
__global__ void sumKernel(int count, float* total, Body body) {
  using Reduce = cub::BlockReduce<float, blockSize>;
  __shared__ typename Reduce::TempStorage storage;
  float sum = 0;
  for (int i = column(); i < count; i += gridDim.x * blockSize) sum += body(i);
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
template <bool IsVectorised = true, class Body>
float sumOver(int count, Body body) {
  static float* const total = *new Array<float>(1);
  float sum = 0;
  check(cudaMemsetAsync(total, 0, sizeof sum, cudaStreamPerThread));
  sumKernel<<<std::min(blocksFor(count), mostBlocks), blockSize, 0, cudaStreamPerThread>>>(count, total, body);
  check(cudaMemcpyAsync(&sum, total, sizeof sum, cudaMemcpyDefault, cudaStreamPerThread));
  check(cudaStreamSynchronize(cudaStreamPerThread));
  return sum;
}
template <class Body>
float sumOverGrid(int n, Body body) {
  return sumOver(n * n, BODY(int i) { return body(Cell::in<Clamped>(n, i % n, i / n, 0)); });
}

struct Adder {
  __device__ void operator()(int index, float term) const { atomicAdd(sums + index, term); }
  float* sums;
};

template <class Body>
void addInto(float* target, int size, int count, Body body) {
  check(cudaMemsetAsync(target, 0, size * sizeof *target, cudaStreamPerThread));
  each(count, BODY(int i) { body(i, Adder{target}); });
}

template <int Size, class Key, class Body>
__global__ void addFewKernel(float* target, int count, Key key, Body body) {
  __shared__ float sums[Size];
  if (threadIdx.x < Size) sums[threadIdx.x] = 0;
  __syncthreads();
  for (int i = column(); i < count; i += gridDim.x * blockSize) body(i, key(i), Adder{sums});
  __syncthreads();
  if (threadIdx.x < Size) atomicAdd(target + threadIdx.x, sums[threadIdx.x]);
}
template <int Size, class Key, class Body>
void addIntoFew(float* target, int count, Key key, Body body) {
  check(cudaMemsetAsync(target, 0, Size * sizeof *target, cudaStreamPerThread));
  addFewKernel<Size>
      <<<std::min(blocksFor(count), mostBlocks), blockSize, 0, cudaStreamPerThread>>>(target, count, key, body);
}

const bool asGraph = std::getenv("AS_GRAPH") != nullptr;

/// By the number of steps.
using Replay = std::map<int, std::shared_ptr<CUgraphExec_st>>;

template <class Step>
void repeat(Replay& replay, int steps, bool mayReplay, Step step) {
  constexpr int longestGraph = 64;
  for (int count = 0; steps != 0; steps -= count) {
    count = std::min(steps, longestGraph);
    const bool replays = asGraph && mayReplay, captures = replays && replay.count(count) == 0;
    if (captures) check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
    for (int i = 0; i < count && (captures || !replays); ++i) step();
    if (captures) {
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t executable = nullptr;
      check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
      check(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
      replay[count].reset(executable, cudaGraphExecDestroy);
      check(cudaGraphDestroy(graph));
    }
    if (replays) check(cudaGraphLaunch(replay[count].get(), cudaStreamPerThread));
  }
  check(cudaStreamSynchronize(cudaStreamPerThread));
}

}  // namespace bench

#include "bench/simulations/peers.h"

bench::Simulations* makeSimulations() {
  struct Cuda : bench::Simulations {
    const char* name() const override { return bench::asGraph ? "a CUDA graph" : "CUDA"; }
    bool isOnGpu() const override { return true; }
    std::unique_ptr<bench::Simulation> make(std::string_view program, int size) const override {
      return bench::makeInPeer(program, size);
    }
  };
  return bench::hasGpu() ? new Cuda : nullptr;
}
