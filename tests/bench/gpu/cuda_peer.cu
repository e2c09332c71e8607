// The algorithms of ../kernels/kernels.br in CUDA. Streams move as float4, and the sum is CUB's.
#include <cub/device/device_reduce.cuh>

#include "bench/gpu/cuda_peer.cuh"

namespace bench {
namespace {

template <class T>
using In = const T* __restrict__;
template <class T>
using Out = T* __restrict__;

__device__ int clamped(int value, int size) { return min(max(value, 0), size - 1); }

__global__ void saxpy(float a, In<float4> x, In<float4> y, Out<float4> result) {
  const float4 p = x[column()], q = y[column()];
  result[column()] = {a * p.x + q.x, a * p.y + q.y, a * p.z + q.z, a * p.w + q.w};
}

__global__ void difference(int count, In<float4> x, Out<float4> result) {
  const int i = column();
  const float4 p = x[i];
  const float next = reinterpret_cast<const float*>(x)[min(4 * i + 4, count - 1)];
  result[i] = {p.y - p.x, p.z - p.y, p.w - p.z, next - p.w};
}

__global__ void advance(float step, In<float4> position, In<float4> velocity, Out<float4> result) {
  const float4 p = position[column()], v = velocity[column()];
  result[column()] = {p.x + step * v.x, p.y + step * v.y, p.z + step * v.z, sqrtf(v.x * v.x + v.y * v.y + v.z * v.z)};
}

/// A thread does four pixels of a column, and keeps the sums of the rows that they share.
__global__ void blur(int width, int height, In<float> image, Out<float> result) {
  const int x = column(), top = 4 * row();
  float sums[6];
  for (int i = 0; i < 6; ++i) {
    const float* line = image + clamped(top + i - 1, height) * width;
    sums[i] = line[max(x - 1, 0)] + 2.0f * line[x] + line[min(x + 1, width - 1)];
  }
  for (int i = 0; i < 4; ++i) result[(top + i) * width + x] = (sums[i] + 2.0f * sums[i + 1] + sums[i + 2]) * 0.0625f;
}

__global__ void convolve(int width, int height, int radius, In<float> image, In<float> weights, Out<float> result) {
  const int x = column(), y = row();
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    const float* line = image + clamped(y + dy, height) * width;
    for (int dx = -radius; dx <= radius; ++dx) sum += line[clamped(x + dx, width)] * *weights++;
  }
  result[y * width + x] = sum;
}

__global__ void lookup(In<int4> index, In<float> table, Out<float4> result) {
  const int4 i = index[column()];
  result[column()] = {table[i.x], table[i.y], table[i.z], table[i.w]};
}

__global__ void mandelbrot(int width, float scale, int limit, Out<int> result) {
  const float cx = column() * scale - 2.0f, cy = row() * scale - 1.25f;
  float x = 0, y = 0;
  int i = 0;
  for (; i < limit; ++i) {
    const float xx = x * x, yy = y * y;
    if (xx + yy > 4.0f) break;
    y = 2.0f * x * y + cy;
    x = xx - yy + cx;
  }
  result[row() * width + column()] = i;
}

__global__ void nbody(int count, In<float4> bodies, Out<float4> result) {
  const float4 self = bodies[column()];
  float4 sum{};
#pragma unroll 8
  for (int j = 0; j < count; ++j) {
    const float4 other = bodies[j];
    const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    const float pull = other.w * inverse * inverse * inverse;
    sum = {sum.x + dx * pull, sum.y + dy * pull, sum.z + dz * pull};
  }
  result[column()] = sum;
}

__global__ void multiply(int size, In<float> a, In<float> b, Out<float> result) {
  const int x = column(), y = row();
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < size; ++k) sum += a[y * size + k] * b[k * size + x];
  result[y * size + x] = sum;
}

__device__ float normalDistribution(float d) {
  const float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  const float series =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0.0f ? 1.0f - tail : tail;
}

__device__ float callPrice(float price, float years) {
  const float spread = 0.3f * sqrtf(years);
  const float d = (logf(price) + 0.065f * years) / spread;
  return price * normalDistribution(d) - expf(-0.02f * years) * normalDistribution(d - spread);
}

__global__ void blackScholes(In<float4> price, In<float4> years, Out<float4> result) {
  const float4 p = price[column()], t = years[column()];
  result[column()] = {callPrice(p.x, t.x), callPrice(p.y, t.y), callPrice(p.z, t.z), callPrice(p.w, t.w)};
}

__global__ void waves(int count, In<float> phases, Out<float> result) {
  const float phase = phases[column()];
  float sum = 0;
  for (int k = 1; k <= count; ++k) sum += sinf(phase * k) * cosf(phase + k);
  result[column()] = sum;
}

__global__ void hash(int rounds, In<unsigned> keys, Out<unsigned> result) {
  const unsigned key = keys[column()];
  unsigned h = key;
  for (int i = 0; i < rounds; ++i) {
    h = (h ^ (h >> 16)) * 0x85EBCA6Bu;
    h = (h ^ (h >> 13)) * 0xC2B2AE35u;
    h = (h << 7 | h >> 25) + key;
  }
  result[column()] = h;
}

__global__ void logistic(int steps, In<double> start, Out<double> result) {
  double x = start[column()];
  for (int i = 0; i < steps; ++i) x = 3.7 * x * (1.0 - x);
  result[column()] = x;
}

__global__ void scan(In<float> x, Out<float> result) {
  __shared__ float sums[blockSize];
  const int t = threadIdx.x;
  float total = x[column()];
  for (int distance = 1; distance < blockSize; distance *= 2) {
    sums[t] = total;
    __syncthreads();
    if (t >= distance) total += sums[t - distance];
    __syncthreads();
  }
  result[column()] = total;
}

/// Becomes the pointer that a kernel wants.
struct Memory {
  void* pointer;

  template <class T>
  operator T*() const {
    return static_cast<T*>(pointer);
  }
};

class DensePeer final : public CudaPeer {
public:
  DensePeer() : scratch_(allocate(scratchBytes)) {}
  ~DensePeer() override { release(scratch_); }

  void run(Kernel kernel, const Operands& with) override {
    const Memory a{with.a}, b{with.b}, result{with.result};
    const int all = with.width * with.height;
    const int blocks = all / blockSize;
    const dim3 tile(32, 8), tiles(with.width / 32, with.height / 8);
    std::size_t bytes = scratchBytes;
    switch (kernel) {
      case Kernel::Copy:
        check(cudaMemcpyAsync(with.result, with.a, all * sizeof(float), cudaMemcpyDeviceToDevice));
        break;
      case Kernel::Saxpy: saxpy<<<blocks / 4, blockSize>>>(with.number, a, b, result); break;
      case Kernel::Difference: difference<<<blocks / 4, blockSize>>>(all, a, result); break;
      case Kernel::Advance: advance<<<blocks, blockSize>>>(with.number, a, b, result); break;
      case Kernel::Blur: blur<<<dim3(tiles.x, tiles.y / 4), tile>>>(with.width, with.height, a, result); break;
      case Kernel::Convolve: convolve<<<tiles, tile>>>(with.width, with.height, with.count, a, b, result); break;
      case Kernel::Lookup: lookup<<<blocks / 4, blockSize>>>(a, b, result); break;
      case Kernel::Mandelbrot: mandelbrot<<<tiles, tile>>>(with.width, with.number, with.count, result); break;
      case Kernel::Nbody: nbody<<<blocks, blockSize>>>(with.count, a, result); break;
      case Kernel::Multiply: multiply<<<tiles, tile>>>(with.count, a, b, result); break;
      case Kernel::BlackScholes: blackScholes<<<blocks / 4, blockSize>>>(a, b, result); break;
      case Kernel::Waves: waves<<<blocks, blockSize>>>(with.count, a, result); break;
      case Kernel::Hash: hash<<<blocks, blockSize>>>(with.count, a, result); break;
      case Kernel::Logistic: logistic<<<blocks, blockSize>>>(with.count, a, result); break;
      case Kernel::Scan: scan<<<blocks, blockSize>>>(a, result); break;
      case Kernel::Sum:
        check(cub::DeviceReduce::Sum(scratch_, bytes, static_cast<const float*>(with.a),
                                     static_cast<float*>(with.result), all));
        break;
    }
    check(cudaGetLastError());
  }

private:
  static constexpr std::size_t scratchBytes = 1 << 20;

  void* scratch_;
};

}  // namespace
}  // namespace bench

bench::Peer* makePeer() { return bench::hasGpu() ? new bench::DensePeer : nullptr; }
