// The vectors of 64-bit components that Brook+ 1.4 lacks, on the host. Old programs may have types of these names, so
// only the header of a `.br` file that uses one includes this.
#ifndef BROOK_WIDEVECTORS_H
#define BROOK_WIDEVECTORS_H

#include "Formats.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define BROOK_PAIR(Name, T, format)            \
  struct Name {                                \
    T x, y;                                    \
    Name(T x0 = 0, T y0 = 0) : x(x0), y(y0) {} \
  };                                           \
  namespace brook {                            \
  template <>                                  \
  struct BRformatOf<Name> {                    \
    static BRformat get() { return format; }   \
  };                                           \
  }

/// A stream keeps the components of these apart, as it does the fields of a struct.
#define BROOK_COMPONENTS_APART(Name, T)                                         \
  namespace brook {                                                             \
  template <>                                                                   \
  inline BRformat* getStreamType(Name*, unsigned int& count) {                  \
    count = sizeof(Name) / sizeof(T);                                           \
    BRformat* formats = new BRformat[count];                                    \
    for (unsigned int i = 0; i < count; ++i) formats[i] = BRformatOf<T>::get(); \
    return formats;                                                             \
  }                                                                             \
  }

#define BROOK_WIDE_VECTORS(Name, T)                                                 \
  struct Name##3 {                                                                  \
    T x, y, z;                                                                      \
    Name##3(T x0 = 0, T y0 = 0, T z0 = 0) : x(x0), y(y0), z(z0) {}                  \
  };                                                                                \
  struct Name##4 {                                                                  \
    T x, y, z, w;                                                                   \
    Name##4(T x0 = 0, T y0 = 0, T z0 = 0, T w0 = 0) : x(x0), y(y0), z(z0), w(w0) {} \
  };                                                                                \
  BROOK_COMPONENTS_APART(Name##3, T)                                                \
  BROOK_COMPONENTS_APART(Name##4, T)
// NOLINTEND(bugprone-macro-parentheses)

BROOK_PAIR(longlong2, brook_detail::LongLong, BR_FORMAT_LONGLONG_2)
BROOK_PAIR(ulonglong2, brook_detail::UnsignedLongLong, BR_FORMAT_ULONGLONG_2)
BROOK_WIDE_VECTORS(double, double)
BROOK_WIDE_VECTORS(longlong, brook_detail::LongLong)
BROOK_WIDE_VECTORS(ulonglong, brook_detail::UnsignedLongLong)

#undef BROOK_WIDE_VECTORS
#undef BROOK_COMPONENTS_APART
#undef BROOK_PAIR

#endif
