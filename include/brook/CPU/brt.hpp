// The types that brcc 1.4.1 names in the header of any program with a struct, even under `-p cal`.
#ifndef BROOK_CPU_BRT_HPP
#define BROOK_CPU_BRT_HPP

#include "../VectorDataType.h"

namespace brt {

template <class T>
struct Field {
  T value;

  template <class Argument>
  Argument castToArg(const Argument&) const {
    return value;
  }
};

}  // namespace brt

#define BROOK_FIELDS(Name, T)              \
  typedef brt::Field<T> __Brt##Name##1;    \
  typedef brt::Field<T##2> __Brt##Name##2; \
  typedef brt::Field<T##3> __Brt##Name##3; \
  typedef brt::Field<T##4> __Brt##Name##4;

BROOK_FIELDS(Float, float)
BROOK_FIELDS(Int, int)
BROOK_FIELDS(UInt, uint)
BROOK_FIELDS(Short, short)
BROOK_FIELDS(UShort, ushort)
BROOK_FIELDS(Char, char)
BROOK_FIELDS(UChar, uchar)
typedef brt::Field<double> __BrtDouble1;
typedef brt::Field<double2> __BrtDouble2;

#undef BROOK_FIELDS

#endif
