// How values differ between the threads of a gang: neighbours along one axis that run in lockstep.
#pragma once

#include "lift/kernel.h"

namespace brcc::lift {

/// A value that is not `isVarying` is `base + stride * i` in the gang's i-th thread: always if it `isCertain`, else
/// whenever a test at run time says so, as for an index that is clamped only at the ends of a row.
struct Shape {
  bool isVarying = false;
  bool isCertain = true;
  std::int32_t stride = 0;

  static constexpr Shape varying() { return {true, false, 0}; }
  bool isUniform() const { return isCertain && stride == 0; }
  bool operator==(const Shape&) const = default;
};

/// Whether some threads of a gang may jump while others go on.
struct LoopShape {
  bool breaksApart = false;
  bool continuesApart = false;
};

struct Shapes {
  std::vector<Shape> values;
  std::vector<Shape> variables;
  /// By variable: whether a thread may read what it set before the latest Set that its gang ran.
  std::vector<bool> keepsOldValues;
  std::vector<LoopShape> loops;  ///< By the block of the body.
  /// In a larger gang, some index would never pass its test.
  unsigned maxThreads = ~0U;

  const Shape& operator[](ir::Value value) const { return values[value]; }
};

/// `axis` is that of a pixel; the gangs of a compute shader lie along a group. Patterns that repeat within `minThreads`
/// are varying, and so is all that is neither uniform nor part of an index.
Shapes findShapes(const Kernel& kernel, unsigned axis, unsigned minThreads);

/// Which of the two choices of a minimum, maximum or select is expected to be taken, if their strides differ.
inline unsigned likelyChoice(const Shape& first, const Shape& second) {
  return first.stride == 0 || (second.stride != 0 && second.stride > first.stride) ? 1 : 0;
}

}  // namespace brcc::lift
