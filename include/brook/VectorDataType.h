// The short vectors of Brook+ on the host: unpadded, with members x, y, z and w, and no arithmetic.
// Arguments left out of a constructor are 0, so float4(1) is (1, 0, 0, 0).
#ifndef BROOK_VECTORDATATYPE_H
#define BROOK_VECTORDATATYPE_H

// Programs written for Brook+ 1.4 count on getting these from here.
#include <limits.h>
#include <stdio.h>

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define BROOK_AS_POINTER(T)                            \
  operator T*() { return reinterpret_cast<T*>(this); } \
  operator const T*() const { return reinterpret_cast<const T*>(this); }

#define BROOK_VECTORS(T)                                                         \
  struct T##2 {                                                                  \
    T x, y;                                                                      \
    T##2(T x0 = 0, T y0 = 0) : x(x0), y(y0) {}                                   \
    BROOK_AS_POINTER(T)                                                          \
  };                                                                             \
  struct T##3 {                                                                  \
    T x, y, z;                                                                   \
    T##3(T x0 = 0, T y0 = 0, T z0 = 0) : x(x0), y(y0), z(z0) {}                  \
    BROOK_AS_POINTER(T)                                                          \
  };                                                                             \
  struct T##4 {                                                                  \
    T x, y, z, w;                                                                \
    T##4(T x0 = 0, T y0 = 0, T z0 = 0, T w0 = 0) : x(x0), y(y0), z(z0), w(w0) {} \
    BROOK_AS_POINTER(T)                                                          \
  };
// NOLINTEND(bugprone-macro-parentheses)

BROOK_VECTORS(float)
BROOK_VECTORS(int)
BROOK_VECTORS(uint)
BROOK_VECTORS(short)
BROOK_VECTORS(ushort)
BROOK_VECTORS(char)
BROOK_VECTORS(uchar)

#undef BROOK_VECTORS
#undef BROOK_AS_POINTER

struct double2 {
  double x, y;
  double2(double x0 = 0, double y0 = 0) : x(x0), y(y0) {}
};

#endif
