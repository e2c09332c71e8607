// The loops of peer_programs.h in OpenMP. Each is shared out statically, and its innermost loop is vectorised.
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#define ANYWHERE [[gnu::always_inline]] inline
#define BODY(...) [=](__VA_ARGS__) __attribute__((always_inline))
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define SIMD_SUMS(...) PRAGMA(omp simd reduction(+ : __VA_ARGS__))

#include "bench/simulations/cell.h"

// glibc's vector versions, which its header declares only under -ffast-math.
extern "C" [[gnu::simd("notinbranch")]] float sinf(float) noexcept;
extern "C" [[gnu::simd("notinbranch")]] float cosf(float) noexcept;

namespace bench {

/// Each starts at another offset in its page, so that arrays which are walked together do not compete for the cache.
template <class T>
class Array {
public:
  explicit Array(std::size_t count) : count_(count), elements_(count + 16 * 1024) {
    static int made = 0;
    start_ = -reinterpret_cast<std::uintptr_t>(elements_.data()) % 64 / sizeof(T) + made++ % 16 * 272;
  }
  explicit Array(const std::vector<T>& elements) : Array(elements.size()) {
    std::ranges::copy(elements, &elements_[start_]);
  }
  operator T*() { return &elements_[start_]; }
  std::vector<T> toHost() const { return {&elements_[start_], &elements_[start_ + count_]}; }

private:
  std::size_t count_, start_;
  std::vector<T> elements_;
};

inline float reciprocalRoot(float x) { return 1 / std::sqrt(x); }

/// Shorter loops are not worth the threads.
constexpr int worthSharing = 4096;

template <bool IsVectorised = true>
void each(int count, auto body) {
  if constexpr (IsVectorised) {
#pragma omp parallel for simd firstprivate(body) if (parallel : count >= worthSharing)
    for (int i = 0; i < count; ++i) body(i);
  } else {
#pragma omp parallel for firstprivate(body)
    for (int i = 0; i < count; ++i) body(i);
  }
}

/// In blocks, since one float would lose the later terms.
template <bool IsVectorised = true>
float sumOver(int count, auto body) {
  constexpr int block = 1024;
  double total = 0;
#pragma omp parallel for firstprivate(body) reduction(+ : total)
  for (int start = 0; start < count; start += block) {
    const int end = std::min(start + block, count);
    float sum = 0;
    if constexpr (IsVectorised) {
#pragma omp simd reduction(+ : sum)
      for (int i = start; i < end; ++i) sum += body(i);
    } else {
      for (int i = start; i < end; ++i) sum += body(i);
    }
    total += sum;
  }
  return static_cast<float>(total);
}

void eachInRows(int width, int height, auto body) {
#pragma omp parallel for firstprivate(body) if (width * height >= worthSharing)
  for (int y = 0; y < height; ++y) {
#pragma omp simd
    for (int x = 0; x < width; ++x) body(x, y);
  }
}

/// Calls `body(start, k)` for each `start + k` below `count`, in runs of `length`. Both are powers of two.
void eachInRuns(int count, int length, auto body) {
  const int piece = std::min(length, worthSharing);
  const auto inShortRuns = [&](auto known) {
    each(count / known, [=](int run) {
      for (int k = 0; k < known; ++k) body(run * known, k);
    });
  };
  if (length == 1) return inShortRuns(std::integral_constant<int, 1>());
  if (length == 2) return inShortRuns(std::integral_constant<int, 2>());
  if (length == 4) return inShortRuns(std::integral_constant<int, 4>());
  eachInRows(piece, count / piece, [=](int x, int y) { body(y * piece & -length, (y * piece & (length - 1)) + x); });
}

/// The two ends of a row are done apart, so that the rest needs no tests.
template <Border Kind>
ANYWHERE float sumOverRow(int n, int y, int z, auto body) {
  const Cell second = Cell::in<Kind>(n, 1, y, z);
  float sum = body(Cell::in<Kind>(n, 0, y, z));
#pragma omp simd reduction(+ : sum)
  for (int at = second.at; at < second.at + n - 2; ++at)
    sum += body(Cell{at, -1, 1, second.up, second.down, second.front, second.back});
  return sum + body(Cell::in<Kind>(n, n - 1, y, z));
}

template <Border Kind>
void eachInGrid(int n, int planes, auto body) {
#pragma omp parallel for collapse(2) firstprivate(body) if (n * n * planes >= worthSharing)
  for (int z = 0; z < planes; ++z) {
    for (int y = 0; y < n; ++y) sumOverRow<Kind>(n, y, z, BODY(Cell cell) { return body(cell), 0.0F; });
  }
}

float sumOverGrid(int n, auto body) {
  double sum = 0;
#pragma omp parallel for firstprivate(body) reduction(+ : sum)
  for (int y = 0; y < n; ++y) sum += sumOverRow<Clamped>(n, y, 0, body);
  return static_cast<float>(sum);
}

struct Adder {
  void operator()(int index, float term) const { sums[index] += term; }
  float* sums;
};

/// Makes `target` the sums of what `body(i, add)` adds. Each thread has sums of its own.
void addInto(float* target, int size, int count, auto body) {
  static std::vector<float> copies;
  copies.resize(static_cast<std::size_t>(size) * omp_get_max_threads());
#pragma omp parallel firstprivate(body)
  {
    float* own = &copies[static_cast<std::size_t>(size) * omp_get_thread_num()];
    std::fill_n(own, size, 0.0F);
#pragma omp for
    for (int i = 0; i < count; ++i) body(i, Adder{own});
    for (int copy = 0; copy < omp_get_num_threads(); ++copy) {
      const float* part = &copies[static_cast<std::size_t>(size) * copy];
#pragma omp for simd schedule(static) nowait
      for (int i = 0; i < size; ++i) target[i] = (copy == 0 ? 0 : target[i]) + part[i];
    }
  }
}

/// The same for a few sums, with `body(i, key(i), add)`. The keys of a block are found as vectors.
template <int Size>
void addIntoFew(float* target, int count, auto key, auto body) {
  constexpr int block = 256;
  std::fill_n(target, Size, 0.0F);
#pragma omp parallel for firstprivate(key, body) reduction(+ : target[ : Size])
  for (int start = 0; start < count; start += block) {
    int keys[block];
#pragma omp simd
    for (int i = 0; i < block; ++i) keys[i] = key(start + i);
    for (int i = 0; i < block; ++i) body(start + i, keys[i], Adder{target});
  }
}

struct Replay {};
void repeat(Replay& /*replay*/, int steps, bool /*mayReplay*/, auto step) {
  for (int i = 0; i < steps; ++i) step();
}

}  // namespace bench

#include "bench/simulations/peers.h"

bench::Simulations* makeSimulations() {
  struct OpenMp : bench::Simulations {
    const char* name() const override { return "OpenMP"; }
    bool isOnGpu() const override { return false; }
    std::unique_ptr<bench::Simulation> make(std::string_view program, int size) const override {
      return bench::makeInPeer(program, size);
    }
  };
  return new OpenMp;
}
