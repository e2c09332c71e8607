// Shapes as NumPy gives them, and as the runtime takes them.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <optional>
#include <span>
#include <string>

#include "python/native/numpy.h"
#include "runtime/device/extent.h"

namespace brcc::python {

/// Outermost first.
using Shape = llvm::SmallVector<npy_intp, maxRank + 1>;

npy_intp countOf(const Shape& shape);
nb::tuple tupleOf(const Shape& shape);
/// As Python prints a tuple.
std::string toText(const Shape& shape);
/// What both broadcast to, if anything.
std::optional<Shape> broadcast(const Shape& a, const Shape& b);

/// The dimensions of a stream, x first.
struct Sizes {
  /// Pads the shape with ones, or joins its outermost axes, to give it that rank.
  Sizes(const Shape& shape, unsigned rank);

  std::span<const unsigned> dimensions() const { return {extents.data(), rank}; }
  bool operator==(const Sizes&) const = default;

  std::array<unsigned, maxRank> extents{1, 1, 1, 1};
  unsigned rank;
};

/// A stream counts its elements in 31 bits.
bool fitsStream(const Shape& shape);

}  // namespace brcc::python
