// The vectors and operators of kernel code, in C++98. For generated code, which makes every conversion explicit.
#ifndef BROOK_SOURCE_VECTOR_H
#define BROOK_SOURCE_VECTOR_H

#include <limits.h>

#include "../Portability.h"

namespace brook {
namespace source {

typedef signed char schar;
typedef brook_detail::LongLong longlong;
typedef brook_detail::UnsignedLongLong ulonglong;

template <class T, int N>
struct Vector;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators.
#define BROOK_COMPONENTS(N)                                      \
  typedef T Component;                                           \
  enum { width = N };                                            \
  T& operator[](int i) { return reinterpret_cast<T*>(this)[i]; } \
  const T& operator[](int i) const { return reinterpret_cast<const T*>(this)[i]; }

template <class T>
struct Vector<T, 2> {
  T x, y;
  Vector() : x(), y() {}
  Vector(T x0, T y0) : x(x0), y(y0) {}
  BROOK_COMPONENTS(2)
};

template <class T>
struct Vector<T, 3> {
  T x, y, z;
  Vector() : x(), y(), z() {}
  Vector(T x0, T y0, T z0) : x(x0), y(y0), z(z0) {}
  BROOK_COMPONENTS(3)
};

template <class T>
struct Vector<T, 4> {
  T x, y, z, w;
  Vector() : x(), y(), z(), w() {}
  Vector(T x0, T y0, T z0, T w0) : x(x0), y(y0), z(z0), w(w0) {}
  BROOK_COMPONENTS(4)
};

/// These lift an expression in the scalars `x` and `y` to vectors.
#define BROOK_LIFT1(Result, name, expression)     \
  template <class T, int N>                       \
  Vector<Result, N> name(const Vector<T, N>& a) { \
    Vector<Result, N> result;                     \
    for (int i = 0; i < N; ++i) {                 \
      const T x = a[i];                           \
      result[i] = expression;                     \
    }                                             \
    return result;                                \
  }
#define BROOK_LIFT2(Result, name, expression)                            \
  template <class T, int N>                                              \
  Vector<Result, N> name(const Vector<T, N>& a, const Vector<T, N>& b) { \
    Vector<Result, N> result;                                            \
    for (int i = 0; i < N; ++i) {                                        \
      const T x = a[i], y = b[i];                                        \
      result[i] = expression;                                            \
    }                                                                    \
    return result;                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

// Integers wrap, shifts take their count modulo the width, and nothing traps.

template <class T>
T add(T a, T b) {
  return a + b;
}
template <class T>
T sub(T a, T b) {
  return a - b;
}
template <class T>
T mul(T a, T b) {
  return a * b;
}
template <class T>
T div(T a, T b) {
  return a / b;
}
template <class T>
T neg(T a) {
  return -a;
}
#define BROOK_INTEGERS(S, U)                                                              \
  inline S add(S a, S b) { return static_cast<S>(static_cast<U>(a) + b); }                \
  inline S sub(S a, S b) { return static_cast<S>(static_cast<U>(a) - b); }                \
  inline S mul(S a, S b) { return static_cast<S>(static_cast<U>(a) * b); }                \
  inline S neg(S a) { return sub(S(), a); }                                               \
  inline U div(U a, U b) { return b == 0 ? ~U() : a / b; }                                \
  inline U rem(U a, U b) { return b == 0 ? ~U() : a % b; }                                \
  inline S div(S a, S b) { return b == 0 ? (a < 0 ? 1 : -1) : b == -1 ? neg(a) : a / b; } \
  inline S rem(S a, S b) { return b == 0 ? div(a, b) : b == -1 ? 0 : a % b; }
BROOK_INTEGERS(int, unsigned)
BROOK_INTEGERS(longlong, ulonglong)
#undef BROOK_INTEGERS
template <class T>
T shl(T a, T b) {
  return static_cast<T>(static_cast<ulonglong>(a) << (b & (8 * sizeof(T) - 1)));
}
template <class T>
T shr(T a, T b) {
  return a >> (b & (8 * sizeof(T) - 1));
}

BROOK_LIFT2(T, operator+, add(x, y))
BROOK_LIFT2(T, operator-, sub(x, y))
BROOK_LIFT2(T, operator*, mul(x, y))
BROOK_LIFT2(T, operator/, div(x, y))
BROOK_LIFT2(T, operator%, rem(x, y))
BROOK_LIFT2(T, operator<<, shl(x, y))
BROOK_LIFT2(T, operator>>, shr(x, y))
BROOK_LIFT2(T, operator&, (x & y))
BROOK_LIFT2(T, operator|, x | y)
BROOK_LIFT2(T, operator^, x ^ y)
BROOK_LIFT2(bool, operator&&, (x && y))
BROOK_LIFT2(bool, operator||, x || y)
BROOK_LIFT2(bool, operator==, x == y)
BROOK_LIFT2(bool, operator!=, x != y)
BROOK_LIFT2(bool, operator<, x < y)
BROOK_LIFT2(bool, operator>, x > y)
BROOK_LIFT2(bool, operator<=, x <= y)
BROOK_LIFT2(bool, operator>=, x >= y)
BROOK_LIFT1(T, operator-, neg(x))
BROOK_LIFT1(T, operator~, ~x)
BROOK_LIFT1(bool, operator!, !x)

// Conversions. A float saturates on its way to an integer, and a NaN gives 0.

template <class To>
struct Converter {
  template <class From>
  static To from(From value) {
    return static_cast<To>(value);
  }
  static To from(float value) { return from(static_cast<double>(value)); }
  static To from(double value) {
    const bool isUInt = static_cast<To>(-1) > 0xFFFF;
    const double low = isUInt ? 0.0 : INT_MIN, high = isUInt ? UINT_MAX + 0.0 : INT_MAX;
    const double held = value >= high ? high : value <= low ? low : value < high ? value : 0;
    return isUInt ? static_cast<To>(static_cast<unsigned>(held)) : static_cast<To>(static_cast<int>(held));
  }
};
template <>
inline bool Converter<bool>::from(double value) {
  return value != 0;
}
template <>
inline ulonglong Converter<ulonglong>::from(double value) {
  return value >= 18446744073709551616.0 ? ~ulonglong() : value > 0 ? static_cast<ulonglong>(value) : 0;
}
template <>
inline longlong Converter<longlong>::from(double value) {
  const longlong most = static_cast<longlong>(~ulonglong() >> 1);
  const double limit = 9223372036854775808.0;
  return value >= limit ? most : value <= -limit ? ~most : value < limit ? static_cast<longlong>(value) : 0;
}
template <>
inline float Converter<float>::from(double value) {
  return static_cast<float>(value);
}
template <>
inline double Converter<double>::from(double value) {
  return value;
}

template <class To, class From>
To to(From value) {
  return Converter<To>::from(value);
}

template <class To, class From, int N>
Vector<To, N> to(const Vector<From, N>& value) {
  Vector<To, N> result;
  for (int i = 0; i < N; ++i) result[i] = to<To>(value[i]);
  return result;
}

// Building vectors and taking them apart. A swizzle is spelt as in the kernel.

inline int laneOf(char letter) { return letter == 'w' ? 3 : letter - 'x'; }

template <class Result>
Result splat(typename Result::Component value) {
  Result result;
  for (int i = 0; i < Result::width; ++i) result[i] = value;
  return result;
}

template <class Result, class Whole>
Result swizzle(const Whole& whole, const char* letters) {
  Result result;
  for (int i = 0; i < Result::width; ++i) result[i] = whole[laneOf(letters[i])];
  return result;
}

template <class Whole, class Part>
Part assign(Whole& whole, const char* letters, Part part) {
  for (int i = 0; i < Part::width; ++i) whole[laneOf(letters[i])] = part[i];
  return part;
}

/// `Join<float4>()(a)(b).value` has the components of a and b, cut or filled with zeros.
template <class Result>
struct Join {
  Result value;
  int filled;
  Join() : filled(0) {}
  Join& operator()(typename Result::Component component) {
    if (filled < Result::width) value[filled++] = component;
    return *this;
  }
  template <class T, int N>
  Join& operator()(const Vector<T, N>& part) {
    for (int i = 0; i < N; ++i) (*this)(part[i]);
    return *this;
  }
};

template <class T, int N>
Vector<T, N> select(const Vector<bool, N>& test, Vector<T, N> ifTrue, const Vector<T, N>& ifFalse) {
  for (int i = 0; i < N; ++i) ifTrue[i] = test[i] ? ifTrue[i] : ifFalse[i];
  return ifTrue;
}

}  // namespace source
}  // namespace brook

#endif
