// The intrinsics of kernel code, in C++98. For generated code. The approximate ones come from the C library.
#ifndef BROOK_SOURCE_INTRINSICS_H
#define BROOK_SOURCE_INTRINSICS_H

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "Vector.h"

namespace brook {
namespace source {

template <class To, class From>
To bits(const From& value) {
  To result;
  memcpy(static_cast<void*>(&result), &value, sizeof result);
  return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define BROOK_FUNCTION1(Result, name, expression) \
  template <class T>                              \
  Result name(T x) {                              \
    return static_cast<Result>(expression);       \
  }                                               \
  BROOK_LIFT1(Result, name, name(x))
#define BROOK_FUNCTION2(name, expression) \
  template <class T>                      \
  T name(T x, T y) {                      \
    return static_cast<T>(expression);    \
  }                                       \
  BROOK_LIFT2(T, name, name(x, y))
#define BROOK_FUNCTION3(name, expression)                                           \
  template <class T>                                                                \
  T name(T x, T y, T z) {                                                           \
    return expression;                                                              \
  }                                                                                 \
  template <class T, int N>                                                         \
  Vector<T, N> name(Vector<T, N> x, const Vector<T, N>& y, const Vector<T, N>& z) { \
    for (int i = 0; i < N; ++i) x[i] = name(x[i], y[i], z[i]);                      \
    return x;                                                                       \
  }
#define BROOK_FROM_C(name) BROOK_FUNCTION1(T, name, ::name(static_cast<double>(x)))
// NOLINTEND(bugprone-macro-parentheses)

/// Also of -0 and +0.
template <class T>
bool isBelow(T x, T y) {
  return x < y || (x == y && ::copysign(1.0, x) < ::copysign(1.0, y));
}

BROOK_FUNCTION1(bool, isNan, x != x)  // NOLINT(misc-redundant-expression)
BROOK_FUNCTION1(T, abs, ::copysign(1.0, x) < 0 ? neg(x) : x)
BROOK_FUNCTION1(bool, isInf, abs(x) == HUGE_VAL)
BROOK_FUNCTION1(bool, isFinite, abs(x) < HUGE_VAL)
BROOK_FUNCTION1(T, sign, isBelow(T(), x) && x != 0 ? 1 : x != 0 && isBelow(x, T()) ? -1 : 0)
BROOK_FUNCTION2(min, isNan(x) || isBelow(y, x) ? y : x)
BROOK_FUNCTION2(max, isNan(x) || isBelow(x, y) ? y : x)
BROOK_FUNCTION2(step, y >= x)

/// Without the copies of the sign that widening adds.
template <class T>
ulonglong ownBits(T x) {
  return static_cast<ulonglong>(x) << (64 - 8 * sizeof x) >> (64 - 8 * sizeof x);
}

inline ulonglong highHalfOfProduct(ulonglong x, ulonglong y, bool isSigned) {
  const ulonglong low = 0xFFFFFFFFU;
  const ulonglong first = (x >> 32) * (y & low) + ((x & low) * (y & low) >> 32);
  const ulonglong second = (x & low) * (y >> 32) + (first & low);
  const ulonglong high = (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
  return isSigned ? high - (x >> 63) * y - (y >> 63) * x : high;
}

inline int countOnes(ulonglong x) {
  int count = 0;
  for (; x != 0; x &= x - 1) ++count;
  return count;
}

inline int bitWidth(ulonglong x) {
  int width = 0;
  for (; x != 0; x >>= 1) ++width;
  return width;
}

BROOK_FUNCTION2(mulhi, sizeof x == 8 ? highHalfOfProduct(x, y, static_cast<T>(-1) < 1)
                                     : static_cast<ulonglong>(x) * static_cast<ulonglong>(y) >> 8 * sizeof x % 64)
BROOK_FUNCTION2(rotate, ownBits(shl(x, y)) | ownBits(x) >> (ownBits(neg(y)) & (8 * sizeof x - 1)))
BROOK_FUNCTION1(int, popcount, countOnes(ownBits(x)))
BROOK_FUNCTION1(int, clz, 8 * sizeof x - bitWidth(ownBits(x)))
BROOK_FUNCTION1(int, ctz, x == 0 ? 8 * sizeof x : countOnes(~ownBits(x) & (ownBits(x) - 1)))

BROOK_FROM_C(floor)
BROOK_FROM_C(ceil)
BROOK_FROM_C(trunc)
BROOK_FROM_C(sqrt)
BROOK_FROM_C(exp)
BROOK_FROM_C(exp2)
BROOK_FROM_C(log)
BROOK_FROM_C(log2)
BROOK_FROM_C(log10)
BROOK_FROM_C(sin)
BROOK_FROM_C(cos)
BROOK_FROM_C(tan)
BROOK_FROM_C(asin)
BROOK_FROM_C(acos)
BROOK_FROM_C(atan)
BROOK_FROM_C(sinh)
BROOK_FROM_C(cosh)
BROOK_FROM_C(tanh)
BROOK_FROM_C(asinh)
BROOK_FROM_C(acosh)
BROOK_FROM_C(atanh)
BROOK_FROM_C(lgamma)
BROOK_FROM_C(rint)
BROOK_FROM_C(erf)
BROOK_FROM_C(erfc)
BROOK_FROM_C(log1p)
BROOK_FROM_C(expm1)
BROOK_FROM_C(cbrt)
BROOK_FUNCTION2(hypot, ::hypot(static_cast<double>(x), static_cast<double>(y)))
BROOK_FUNCTION2(copysign, ::copysign(static_cast<double>(x), static_cast<double>(y)))
BROOK_FUNCTION1(T, round_away, ::round(static_cast<double>(x)))
BROOK_FUNCTION1(int, lround, to<int>(round_away(x)))
BROOK_FUNCTION1(int, signBit, ::copysign(1.0, x) < 0)
BROOK_FUNCTION1(T, degrees, x* T(180 / 3.14159265358979323846))
BROOK_FUNCTION1(T, radians, x* T(3.14159265358979323846 / 180))
BROOK_FUNCTION1(T, exponent, x != 0 && isFinite(x) ? ::ilogb(static_cast<double>(x)) + 1 : 0)
BROOK_FUNCTION1(T, significand, ::ldexp(static_cast<double>(x), -static_cast<int>(exponent(x))))
BROOK_FUNCTION1(T, fraction, ::copysign(isInf(x) ? 0.0 : x - trunc(x), static_cast<double>(x)))
BROOK_FUNCTION2(ldexp, ::ldexp(x* ::exp2(static_cast<double>(fraction(y))), to<int>(y)))
BROOK_FUNCTION2(atan2, ::atan2(static_cast<double>(x), static_cast<double>(y)))
BROOK_FUNCTION2(pow, ::pow(static_cast<double>(x), static_cast<double>(y)))
BROOK_FUNCTION2(fmod, ::fmod(static_cast<double>(x), static_cast<double>(y)))
BROOK_FUNCTION1(T, rsqrt, 1 / ::sqrt(static_cast<double>(x)))
BROOK_FUNCTION1(T, round, floor(x) + T(x - floor(x) >= T(0.5)))
BROOK_FUNCTION1(T, frac, min(x - floor(x), T(1 - (sizeof(T) == sizeof(double) ? DBL_EPSILON : FLT_EPSILON) / 2)))
BROOK_FUNCTION1(T, saturate, min(max(x, T(0)), T(1)))

template <class T>
T smoothly(T t) {
  return t * t * (3 - 2 * t);
}
inline float fused(float x, float y, float z) { return ::fmaf(x, y, z); }
inline double fused(double x, double y, double z) { return ::fma(x, y, z); }

/// The C++ compiler may fuse a product with a sum, unless it is stored in between.
template <class T>
T rounded(T x) {
  const volatile T stored = x;
  return stored;
}

BROOK_FUNCTION3(smoothstep, smoothly(saturate((z - x) / (y - x))))
BROOK_FUNCTION3(fma, fused(x, y, z))
BROOK_FUNCTION3(mad, add(rounded(mul(x, y)), z))

template <class T>
T clamp(T x, T low, T high) {
  return min(max(x, low), high);
}
template <class T>
T lerp(T x, T y, T t) {
  return x + t * (y - x);
}

template <class T>
bool any(T x) {
  return x != 0;
}
template <class T>
bool all(T x) {
  return x != 0;
}
template <class T>
T dot(T x, T y) {
  return mul(x, y);
}

template <class T, int N>
bool any(const Vector<T, N>& x) {
  bool result = false;
  for (int i = 0; i < N; ++i) result = result || x[i] != 0;
  return result;
}

template <class T, int N>
bool all(const Vector<T, N>& x) {
  return !any(x == Vector<T, N>());
}

template <class T, int N>
T dot(const Vector<T, N>& x, const Vector<T, N>& y) {
  T sum = mul(x[0], y[0]);
  for (int i = 1; i < N; ++i) sum = add(sum, mul(x[i], y[i]));
  return sum;
}

template <class T>
Vector<T, 3> cross(const Vector<T, 3>& a, const Vector<T, 3>& b) {
  return Vector<T, 3>(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

template <class T>
T length(T x) {
  return sqrt(dot(x, x));
}
template <class T>
T distance(T x, T y) {
  return length(x - y);
}
template <class T>
T normalize(T x) {
  return x / length(x);
}
template <class T, int N>
T length(const Vector<T, N>& x) {
  return sqrt(dot(x, x));
}
template <class T, int N>
T distance(const Vector<T, N>& x, const Vector<T, N>& y) {
  return length(x - y);
}
template <class T, int N>
Vector<T, N> normalize(const Vector<T, N>& x) {
  return x / splat<Vector<T, N> >(length(x));
}

template <class T>
Vector<float, 4> unpack_4ubyte(T word) {
  Vector<float, 4> bytes;
  for (int i = 0; i < 4; ++i) bytes[i] = static_cast<float>(bits<uint32_t>(word) >> 8 * i & 0xFF) / 255;
  return bytes;
}

inline float pack_4ubyte(const Vector<float, 4>& x) {
  uint32_t word = 0;
  for (int i = 0; i < 4; ++i)
    word |= (x[i] >= 1 ? 255 : x[i] > 0 ? static_cast<uint32_t>(x[i] * 255 + 0.5F) : 0) << 8 * i;
  return bits<float>(word);
}

/// The operations in which 0 times anything is 0.
namespace zero_wins {

BROOK_FUNCTION2(mul, x == 0 || y == 0 ? 0 : x * y)
BROOK_FUNCTION2(div, x == 0 ? 0 : x / y)
BROOK_FUNCTION3(mad, mul(x, y) + z)

template <class T>
T lerp(T x, T y, T t) {
  return x + zero_wins::mul(t, y - x);
}
inline float dot(float x, float y) { return mul(x, y); }
template <int N>
float dot(const Vector<float, N>& x, const Vector<float, N>& y) {
  return source::dot(zero_wins::mul(x, y), splat<Vector<float, N> >(1.0F));
}
inline Vector<float, 3> cross(const Vector<float, 3>& a, const Vector<float, 3>& b) {
  return Vector<float, 3>(mul(a.y, b.z) - mul(a.z, b.y), mul(a.z, b.x) - mul(a.x, b.z), mul(a.x, b.y) - mul(a.y, b.x));
}
inline float normalize(float x) { return div(x, length(x)); }
template <int N>
Vector<float, N> normalize(const Vector<float, N>& x) {
  return zero_wins::div(x, splat<Vector<float, N> >(length(x)));
}

}  // namespace zero_wins

#undef BROOK_FROM_C
#undef BROOK_FUNCTION3
#undef BROOK_FUNCTION2
#undef BROOK_FUNCTION1

}  // namespace source
}  // namespace brook

#endif
