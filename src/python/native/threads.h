// Which threads a call has. Shapes must broadcast as NumPy's do, so the runtime never resamples an input.
#pragma once

#include "python/native/arguments.h"

namespace brcc::python {

/// What `Kernel.over` and `Kernel.domain` ask for.
struct Selection {
  std::optional<Shape> shape;
  std::vector<nb::slice> box;  ///< Of the first axes.
};

/// Whether each thread has one element of it.
bool isElementwise(const Parameter& parameter);

class Threads {
public:
  /// Raises an error if the operands' shapes do not fit each other.
  Threads(const Kernel& kernel, std::span<const Operand> operands, const Selection& selection);

  const Shape& shape() const { return shape_; }
  /// Whether the box has none.
  bool areNone() const { return countOf(size_) == 0; }
  bool coverShape() const { return size_ == shape_; }
  /// Whether the runtime repeats the elements of a smaller input.
  bool repeatInputs() const { return hasStreamOutput_ && shape_.size() <= maxRank; }

  /// Of an output that the caller left out.
  Shape shapeFor(const Parameter& output) const;
  /// Nothing if they are the runtime's default. All outputs must have been made.
  std::optional<binding::Domain> domain() const;

private:
  std::optional<Shape> shapeOfStreams(const std::optional<Shape>& chosen) const;
  std::optional<Shape> shapeOfArrays() const;
  const Operand& firstOutput() const;
  void select(std::span<const nb::slice> box);

  const Kernel& kernel_;
  std::span<const Operand> operands_;
  bool hasStreamOutput_;
  bool isChosen_;  ///< `over` gave the shape.
  Shape shape_, start_, size_;
};

/// Raises an error unless a reduction can fold `input` into `output`.
void requireFoldable(const Operand& input, const Operand& output);

}  // namespace brcc::python
