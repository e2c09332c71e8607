// How the runtime learns the type of a stream's elements.
#ifndef BROOK_FORMATS_H
#define BROOK_FORMATS_H

#include "Portability.h"
#include "VectorDataType.h"

namespace brook {

enum BRformat {
  BR_FORMAT_FLOAT_1,
  BR_FORMAT_FLOAT_2,
  BR_FORMAT_FLOAT_3,
  BR_FORMAT_FLOAT_4,
  BR_FORMAT_UINT_1,
  BR_FORMAT_UINT_2,
  BR_FORMAT_UINT_3,
  BR_FORMAT_UINT_4,
  BR_FORMAT_INT_1,
  BR_FORMAT_INT_2,
  BR_FORMAT_INT_3,
  BR_FORMAT_INT_4,
  BR_FORMAT_DOUBLE_1,
  BR_FORMAT_DOUBLE_2,
  BR_FORMAT_UCHAR_1,
  BR_FORMAT_UCHAR_2,
  BR_FORMAT_UCHAR_3,
  BR_FORMAT_UCHAR_4,
  BR_FORMAT_CHAR_1,
  BR_FORMAT_CHAR_2,
  BR_FORMAT_CHAR_3,
  BR_FORMAT_CHAR_4,
  BR_FORMAT_USHORT_1,
  BR_FORMAT_USHORT_2,
  BR_FORMAT_USHORT_3,
  BR_FORMAT_USHORT_4,
  BR_FORMAT_SHORT_1,
  BR_FORMAT_SHORT_2,
  BR_FORMAT_SHORT_3,
  BR_FORMAT_SHORT_4,
  BR_FORMAT_FIXED_1,
  BR_FORMAT_FIXED_2,
  BR_FORMAT_FIXED_3,
  BR_FORMAT_FIXED_4,
  BR_FORMAT_SHORTFIXED_1,
  BR_FORMAT_SHORTFIXED_2,
  BR_FORMAT_SHORTFIXED_3,
  BR_FORMAT_SHORTFIXED_4,
  BR_FORMAT_LONGLONG_1,
  BR_FORMAT_LONGLONG_2,
  BR_FORMAT_ULONGLONG_1,
  BR_FORMAT_ULONGLONG_2
};

/// Defined for each scalar and vector type.
template <class T>
struct BRformatOf;

#define BROOK_FORMAT(T, format)                \
  template <>                                  \
  struct BRformatOf<T> {                       \
    static BRformat get() { return (format); } \
  };
#define BROOK_FORMATS(T, NAME)             \
  BROOK_FORMAT(T, BR_FORMAT_##NAME##_1)    \
  BROOK_FORMAT(T##2, BR_FORMAT_##NAME##_2) \
  BROOK_FORMAT(T##3, BR_FORMAT_##NAME##_3) \
  BROOK_FORMAT(T##4, BR_FORMAT_##NAME##_4)

BROOK_FORMATS(float, FLOAT)
BROOK_FORMATS(uint, UINT)
BROOK_FORMATS(int, INT)
BROOK_FORMATS(uchar, UCHAR)
BROOK_FORMATS(char, CHAR)
BROOK_FORMATS(ushort, USHORT)
BROOK_FORMATS(short, SHORT)
BROOK_FORMAT(signed char, BR_FORMAT_CHAR_1)
BROOK_FORMAT(double, BR_FORMAT_DOUBLE_1)
BROOK_FORMAT(double2, BR_FORMAT_DOUBLE_2)

BROOK_FORMAT(brook_detail::LongLong, BR_FORMAT_LONGLONG_1)
BROOK_FORMAT(brook_detail::UnsignedLongLong, BR_FORMAT_ULONGLONG_1)
#if ULONG_MAX > UINT_MAX
// There `int64_t` is `long`.
BROOK_FORMAT(long, BR_FORMAT_LONGLONG_1)
BROOK_FORMAT(unsigned long, BR_FORMAT_ULONGLONG_1)
#endif

#undef BROOK_FORMATS
#undef BROOK_FORMAT

/// The format of each leaf field of T, in an array from new[]. A generated header specialises it for each struct.
template <class T>
inline BRformat* getStreamType(T*, unsigned int& count) {
  BRformat* formats = new BRformat[1];
  formats[0] = BRformatOf<T>::get();
  count = 1;
  return formats;
}

/// The byte offset of each leaf field of T, in a static array; or null if each is at its next natural alignment.
template <class T>
inline const unsigned* getFieldOffsets(T*) {
  return 0;
}

}  // namespace brook

#endif
