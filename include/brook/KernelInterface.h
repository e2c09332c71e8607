// What the class of a kernel is made of. For generated code.
#ifndef BROOK_KERNELINTERFACE_H
#define BROOK_KERNELINTERFACE_H

#include <string.h>

#include "Portability.h"
#include "VectorDataType.h"

#define __THREAD__ BROOK_THREAD_LOCAL
#define MaxRank 4

namespace brook_detail {

/// The offset or the size of a domain, if one is set. Kernels are `__thread` objects, which C++98 lets have no
/// constructor.
struct DomainLanes {
  void set(const uint4& value) {
    memcpy(lanes, &value, sizeof lanes);
    isSet = true;
  }
  /// Null if it is not set.
  operator uint*() { return isSet ? lanes : NULL; }

#if __cplusplus >= 201103L
  uint lanes[MaxRank] = {};
  bool isSet = false;
#else
  uint lanes[MaxRank];
  bool isSet;
#endif
};

}  // namespace brook_detail

/// Gives a kernel domainOffset() and domainSize(), which choose the threads of its next call.
#define EXTENDCLASS()                                            \
  void domainOffset(uint4 offset) { _domainOffset.set(offset); } \
  void domainSize(uint4 size) { _domainSize.set(size); }         \
  ::brook_detail::DomainLanes _domainOffset, _domainSize

#define DESTROYPARAM() (_domainOffset.isSet = _domainSize.isSet = false)

#endif
