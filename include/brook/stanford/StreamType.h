// How Stanford's API describes a stream's elements.
#ifndef BROOK_STANFORD_STREAMTYPE_H
#define BROOK_STANFORD_STREAMTYPE_H

#include "../ExportDef.h"
#include "../FixedPoint.h"

namespace brook {

/// The type of one field. Those up to __BRTINT have Stanford's values.
// clang-format off
enum StreamType {
  __BRTNONE = -1,
  __BRTSTREAM,
  __BRTFLOAT, __BRTFLOAT2, __BRTFLOAT3, __BRTFLOAT4,
  __BRTFIXED, __BRTFIXED2, __BRTFIXED3, __BRTFIXED4,
  __BRTSHORTFIXED, __BRTSHORTFIXED2, __BRTSHORTFIXED3, __BRTSHORTFIXED4,
  __BRTDOUBLE, __BRTDOUBLE2,
  __BRTCHAR, __BRTCHAR2, __BRTCHAR3, __BRTCHAR4,
  __BRTINT, __BRTINT2, __BRTINT3, __BRTINT4,
  __BRTUINT, __BRTUINT2, __BRTUINT3, __BRTUINT4,
  __BRTUCHAR, __BRTUCHAR2, __BRTUCHAR3, __BRTUCHAR4,
  __BRTSHORT, __BRTSHORT2, __BRTSHORT3, __BRTSHORT4,
  __BRTUSHORT, __BRTUSHORT2, __BRTUSHORT3, __BRTUSHORT4
};
// clang-format on

BROOK_API unsigned int getElementSize(StreamType type);

namespace stanford {
/// The list of an element that is one scalar or vector.
BROOK_API const StreamType* streamTypeOf(BRformat format);
}  // namespace stanford

/// The type of each field of T, and then __BRTNONE. Each field lies at its natural alignment. Generated code, or the
/// program, specialises it for a struct.
template <class T>
const StreamType* getStreamType(T* = 0) {
  return stanford::streamTypeOf(BRformatOf<T>::get());
}

}  // namespace brook

#define BROOK_GLOBAL_TYPES(NAME) \
  using brook::NAME;             \
  using brook::NAME##2;          \
  using brook::NAME##3;          \
  using brook::NAME##4

typedef brook::StreamType __BRTStreamType;
using brook::__BRTDOUBLE;
using brook::__BRTDOUBLE2;
using brook::__BRTINT;
using brook::__BRTNONE;
using brook::__BRTSTREAM;
BROOK_GLOBAL_TYPES(__BRTFLOAT);
BROOK_GLOBAL_TYPES(__BRTFIXED);
BROOK_GLOBAL_TYPES(__BRTSHORTFIXED);
BROOK_GLOBAL_TYPES(__BRTCHAR);

#undef BROOK_GLOBAL_TYPES

typedef float4 float4ua;

#endif
