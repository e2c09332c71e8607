// Runs kernels.ispc on oneTBB's threads, as many as the cpu engine has.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <optional>

#include "bench/kernels/host_peer.h"

extern "C" {
void saxpy(int begin, int end, float a, void* x, void* y, void* result);
void difference(int begin, int end, int count, void* x, void* result);
void advance(int begin, int end, float step, void* position, void* velocity, void* result);
void blur(int begin, int end, int width, int height, void* image, void* result);
void convolve(int begin, int end, int width, int height, int radius, void* image, void* weights, void* result);
void lookup(int begin, int end, void* index, void* table, void* result);
void mandelbrot(int begin, int end, int width, float scale, int limit, void* result);
void nbody(int begin, int end, int count, void* bodies, void* result);
void multiply(int begin, int end, int size, void* a, void* b, void* result);
void blackScholes(int begin, int end, void* price, void* years, void* result);
void waves(int begin, int end, int count, void* phase, void* result);
void hash(int begin, int end, int rounds, void* keys, void* result);
void logistic(int begin, int end, int steps, void* start, void* result);
float sum(int begin, int end, void* x);
void scan(int begin, int end, void* x, void* result);
}

namespace bench {
namespace {

using Range = tbb::blocked_range<int>;

constexpr int block = 1 << 16;

/// Calls `function(begin, end, arguments...)` on parts of `count`, which are multiples of `step`.
template <class Function, class... Arguments>
void inParallel(int count, int step, Function function, Arguments... arguments) {
  tbb::parallel_for(Range(0, count / step),
                    [&](const Range& range) { function(range.begin() * step, range.end() * step, arguments...); });
}

void copyFloats(int begin, int end, void* source, void* target) {
  std::memcpy(static_cast<float*>(target) + begin, static_cast<float*>(source) + begin, (end - begin) * sizeof(float));
}

float sumInParallel(int count, void* x) {
  const auto add = [x](const Range& range, float total) {
    return total + sum(range.begin() * block, range.end() * block, x);
  };
  return tbb::parallel_deterministic_reduce(Range(0, count / block, 4), 0.0F, add, std::plus());
}

class IspcPeer final : public HostPeer {
public:
  IspcPeer() {
    if (const char* threads = std::getenv("BRT_CPU_THREADS")) threads_.emplace(parallelism, std::stoul(threads));
  }

  const char* name() const override { return "ISPC"; }

  void run(Kernel kernel, const Operands& operands) override {
    const auto [a, b, result, width, height, count, number] = operands;
    const int all = width * height;
    switch (kernel) {
      case Kernel::Copy: return inParallel(all, all / tbb::this_task_arena::max_concurrency(), copyFloats, a, result);
      case Kernel::Saxpy: return inParallel(all, block, saxpy, number, a, b, result);
      case Kernel::Difference: return inParallel(all, block, difference, all, a, result);
      case Kernel::Advance: return inParallel(all, block, advance, number, a, b, result);
      case Kernel::Blur: return inParallel(height, 1, blur, width, height, a, result);
      case Kernel::Convolve: return inParallel(height, 1, convolve, width, height, count, a, b, result);
      case Kernel::Lookup: return inParallel(all, block, lookup, a, b, result);
      case Kernel::Mandelbrot: return inParallel(height, 1, mandelbrot, width, number, count, result);
      case Kernel::Nbody: return inParallel(all, 64, nbody, count, a, result);
      case Kernel::Multiply: return inParallel(height, 1, multiply, count, a, b, result);
      case Kernel::BlackScholes: return inParallel(all, block, blackScholes, a, b, result);
      case Kernel::Waves: return inParallel(all, block, waves, count, a, result);
      case Kernel::Hash: return inParallel(all, block, hash, count, a, result);
      case Kernel::Logistic: return inParallel(all, block, logistic, count, a, result);
      case Kernel::Scan: return inParallel(all, block, scan, a, result);
      case Kernel::Sum: *static_cast<float*>(result) = sumInParallel(all, a);
    }
  }

  void useOneCore(bool isLimited) override {
    oneCore_.reset();
    if (isLimited) oneCore_.emplace(parallelism, 1);
  }

private:
  static constexpr auto parallelism = tbb::global_control::max_allowed_parallelism;

  std::optional<tbb::global_control> threads_, oneCore_;
};

}  // namespace
}  // namespace bench

bench::Peer* makePeer() { return new bench::IspcPeer; }
