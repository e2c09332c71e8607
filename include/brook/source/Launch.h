// How the runtime calls a kernel that `brcc -p cpu` wrote as C++. For generated code.
#ifndef BROOK_SOURCE_LAUNCH_H
#define BROOK_SOURCE_LAUNCH_H

#include <stddef.h>

#include "../ExportDef.h"

namespace brook {
namespace source {

/// One push. A stream or constant array has its elements as the host lays them out, or as a Layout says; a constant
/// has a 16-byte slot.
struct Argument {
  void* data;
  unsigned int sizes[4];  ///< x first.
  unsigned int sizesBeforeResize[4];
  size_t strides[4];  ///< In elements.
};

struct Thread {
  int position[4];
  int inGroup;
  bool isInDomain;
  unsigned int factor[4];  ///< Of a reduction.
  int positionInGroup[3];
};

/// What a stub's table has for "cpu". `run` works through the threads that nextThread() gives it.
struct Entry {
  void (*run)(const Argument* arguments);
  unsigned int groupSize;
  /// Of the kernels that stand in for a reduction, or null. They take its arguments, in its layouts.
  const Entry* mappingFold;
  const Entry* foldOperator;
};

/// A kernel's own struct is never packed, and has floats for `fixed` fields. Where it may thus differ from the host's,
/// the table has a list of these for "cpu-layouts", which ends with one of no fields.
struct Layout {
  unsigned int push;
  size_t size;
  unsigned int fieldCount;
  const size_t* offsets;
};

BROOK_API bool nextThread();
BROOK_API const Thread& thread();
BROOK_API void syncGroup();
/// The group's n-th shared variable.
BROOK_API void* sharedMemory(unsigned int n, size_t bytes);
BROOK_API void appendToLog(unsigned int message, const unsigned int* words, unsigned int count);
BROOK_API void failAssertion(unsigned int message);

}  // namespace source
}  // namespace brook

#endif
