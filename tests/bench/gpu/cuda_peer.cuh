// What the peers in CUDA share.
#pragma once

#include <stdexcept>

#include "bench/kernels/peer.h"

namespace bench {

inline constexpr int blockSize = 256;

__device__ inline int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline bool hasGpu() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

class CudaPeer : public Peer {
public:
  CudaPeer() { check(cudaGetDeviceProperties(&properties_, 0)); }

  const char* name() const override { return "CUDA"; }
  const char* gpuName() const override { return properties_.name; }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes));
    return memory;
  }
  void release(void* memory) override { cudaFree(memory); }
  void copy(void* target, const void* source, std::size_t bytes) override {
    check(cudaMemcpy(target, source, bytes, cudaMemcpyDefault));
  }
  void finish() override { check(cudaDeviceSynchronize()); }

private:
  cudaDeviceProp properties_{};
};

}  // namespace bench
