// Runs primitives.br with CUB. Its scratch memory is allocated once, outside the times.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "bench/gpu/cuda_peer.cuh"
#include "bench/plain/splitmix.h"

namespace bench {
namespace {

struct IsPositive {
  __device__ bool operator()(float value) const { return value > 0; }
};

/// With no rounds, it is one number for each thread.
__global__ void generate(std::uint64_t* results, int count, int rounds) {
  const int i = column();
  if (i < count) results[i] = rounds == 0 ? mixed(splitmixSeed + i * splitmixStep) : sumOfRounds(splitmixSeed + i, rounds);
}

class CubPeer final : public CudaPeer {
public:
  const char* name() const override { return "CUB"; }
  Suite suite() const override { return Suite::Primitives; }

  void call(const Call& c) override {
    const int count = c[0].width;
    if (c.kernel == "copy") return check(cudaMemcpyAsync(c[1].data, c[0].data, c[0].bytes, cudaMemcpyDefault));
    if (c.kernel == "count_bytes") return histogram<unsigned char>(c[0], c[1], count);
    if (c.kernel == "count_ints") return histogram<int>(c[0], c[1], count);
    if (c.kernel == "total_of_ints") return scan<int>(c[0], c[1], count);
    if (c.kernel == "total_of_floats") return scan<float>(c[0], c[1], count);
    if (c.kernel == "keep_positive") return keepPositive(c[0], c[1], count);
    generate<<<(count - 1) / blockSize + 1, blockSize>>>(c[0], count, c.count);
  }

private:
  template <class T>
  void histogram(const T* values, unsigned* bins, int count) {
    check(cub::DeviceHistogram::HistogramEven(scratch_, scratchBytes_, values, bins, 257, 0, 256, count));
  }

  template <class T>
  void scan(const T* values, T* sums, int count) {
    check(cub::DeviceScan::InclusiveSum(scratch_, scratchBytes_, values, sums, count));
  }

  /// The host learns the length, as it does from `vout`.
  void keepPositive(const float* values, float* kept, int count) {
    check(cub::DeviceSelect::If(scratch_, scratchBytes_, values, kept, length_, count, IsPositive()));
    copy(&count, length_, sizeof count);
  }

  std::size_t scratchBytes_ = 64 << 20;
  void* scratch_ = allocate(scratchBytes_);
  int* length_ = static_cast<int*>(allocate(sizeof(int)));
};

}  // namespace
}  // namespace bench

bench::Peer* makePeer() { return bench::hasGpu() ? new bench::CubPeer : nullptr; }
