// What CUDA C has without a header, for the host's compiler. Threads take turns, so the atomics need no locks.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <functional>
#include <tuple>
#include <utility>

#define __global__
#define __device__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(threads)
#define __shared__ static

#define VECTORS(name, type)                                \
  struct alignas(2 * sizeof(type)) name##2 { type x, y; }; \
  struct alignas(4 * sizeof(type)) name##4 { type x, y, z, w; }
VECTORS(uint, unsigned);
VECTORS(char, signed char);
VECTORS(uchar, unsigned char);
VECTORS(short, short);
VECTORS(ushort, unsigned short);

struct Dimensions {
  unsigned x, y, z;
};
/// The driver sets these.
inline struct {
  Dimensions thread, block, blockSize, gridSize;
  void (*barrier)();
  bool hasAwaited;
} place;
#define threadIdx place.thread
#define blockIdx place.block
#define blockDim place.blockSize
#define gridDim place.gridSize
#define __syncthreads place.barrier
#define AWAIT_EARLIER_KERNEL place.hasAwaited = true
inline void __threadfence() {}

using std::acos, std::asin, std::atan, std::ceil, std::cos, std::exp, std::exp2, std::fabs, std::floor, std::fma,
    std::isnan, std::log, std::log2, std::max, std::min, std::pow, std::rint, std::signbit, std::sin, std::sqrt,
    std::tan, std::trunc;
inline float rsqrt(float x) { return 1 / sqrt(x); }
template <class T>
T fmin(T a, T b) {
  return a == b ? (signbit(a) ? a : b) : a < b || isnan(b) ? a : b;
}
template <class T>
T fmax(T a, T b) {
  return -fmin(-a, -b);
}
inline float fmin(float a, float b) { return fmin<float>(a, b); }
inline float fmax(float a, float b) { return fmax<float>(a, b); }

inline float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }
inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline double __longlong_as_double(long long x) { return std::bit_cast<double>(x); }
inline long long __double_as_longlong(double x) { return std::bit_cast<long long>(x); }
inline int __popc(unsigned x) { return std::popcount(x); }
inline int __clz(unsigned x) { return std::countl_zero(x); }
inline int __mulhi(int a, int b) { return static_cast<long long>(a) * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
inline int __float2int_rz(float x) { return isnan(x) ? 0 : std::clamp<double>(x, -0x1p31, 0x1p31 - 1); }
inline unsigned __float2uint_rz(float x) { return isnan(x) ? 0 : std::clamp<double>(x, 0, 0x1p32 - 1); }

#define UPDATE(name, result)   \
  template <class T>           \
  T name(T* word, T operand) { \
    const T old = *word;       \
    *word = (result);          \
    return old;                \
  }
UPDATE(atomicAdd, old + operand)
UPDATE(atomicAnd, old& operand)
UPDATE(atomicOr, old | operand)
UPDATE(atomicXor, old ^ operand)
UPDATE(atomicMin, min(old, operand))
UPDATE(atomicMax, max(old, operand))
UPDATE(atomicExch, operand)
template <class T>
T atomicCAS(T* word, T expected, T operand) {
  return std::exchange(*word, *word == expected ? operand : *word);
}

/// Takes the arguments from their block of bytes.
template <class... Parameters>
void callPacked(void (*kernel)(Parameters...), const std::byte* bytes) {
  std::tuple<Parameters...> arguments;
  std::apply([&](auto&... each) { ((std::memcpy(&each, bytes, sizeof each), bytes += sizeof each), ...); }, arguments);
  std::apply(kernel, arguments);
}
inline unsigned unknown_zero() { return 0; }
