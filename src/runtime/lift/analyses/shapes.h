// How values differ between the threads of a gang: neighbours along one axis that run in lockstep.
#pragma once

#include "runtime/lift/kernel.h"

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

/// What differs between the threads of a gang. In a compute shader a row is a group, and a column a thread of it.
enum class Axis : std::uint8_t { Columns, Rows, Both };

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

/// Patterns that repeat within `minThreads` are varying, and so is all that is neither uniform nor part of an index or
/// a dividend.
Shapes findShapes(const Kernel& kernel, Axis axis, unsigned minThreads);

/// The axis along which an instruction counts, if it is part of the thread's position in its plane.
inline std::optional<Axis> axisOf(const ir::Inst& inst) {
  if (inst.op == ir::Op::Pixel && inst.lane < 2) return static_cast<Axis>(inst.lane);
  if (inst.op == ir::Op::ThreadInGroup) return Axis::Columns;
  return inst.op == ir::Op::Group ? std::optional(Axis::Rows) : std::nullopt;
}

/// Which of the two choices of a minimum, maximum or select is expected to be taken, if their strides differ.
inline unsigned likelyChoice(const Shape& first, const Shape& second) {
  return first.stride == 0 || (second.stride != 0 && second.stride > first.stride) ? 1 : 0;
}

}  // namespace brcc::lift
