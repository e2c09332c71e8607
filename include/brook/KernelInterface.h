// What the class of a kernel is made of. For generated code.
#ifndef BROOK_KERNELINTERFACE_H
#define BROOK_KERNELINTERFACE_H

#include <string.h>

#include "Portability.h"
#include "VectorDataType.h"

#define __THREAD__ BROOK_THREAD_LOCAL
#define MaxRank 4

/// Gives a kernel domainOffset() and domainSize(), which choose the threads of its next call.
#define EXTENDCLASS()                                                                                             \
  void domainOffset(uint4 offset) {                                                                               \
    _domainOffset = static_cast<uint*>(memcpy(_offsetLanes, &offset, sizeof _offsetLanes));                       \
  }                                                                                                               \
  void domainSize(uint4 size) { _domainSize = static_cast<uint*>(memcpy(_sizeLanes, &size, sizeof _sizeLanes)); } \
  uint* _domainOffset;                                                                                            \
  uint* _domainSize;                                                                                              \
  uint _offsetLanes[MaxRank];                                                                                     \
  uint _sizeLanes[MaxRank]

#define DESTROYPARAM() (_domainOffset = _domainSize = NULL)

#endif
