// Write masks and queries. They bear on the calling thread's kernels that have a stream output and no `vout`, and not
// on reductions. Both classes are handles, whose copies share one state.
#ifndef BROOK_STANFORD_MASKS_H
#define BROOK_STANFORD_MASKS_H

#include <stddef.h>

#include "Handle.h"

namespace brook {

/// A mark for each position of an output stream.
class BROOK_API write_mask {
public:
  static write_mask create(int height, int width);

  /// Only the mask that is bound has an effect.
  void bind();
  void unbind();
  /// Removes every mark.
  void clear();
  /// In between, a marked position has no thread.
  void enableTest();
  void disableTest();
  /// In between, a thread that does not `discard` marks its position.
  void enableSet();
  void disableSet();

private:
  stanford::Handle handle_;
};

/// Counts the threads between `begin` and `end` that were not masked and did not `discard`.
class BROOK_API write_query {
public:
  static write_query create();

  void begin();
  void end();
  bool poll() { return true; }
  void wait() {}
  size_t count();

private:
  stanford::Handle handle_;
};

}  // namespace brook

#endif
