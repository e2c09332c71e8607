#include "python/native/shape.h"

#include <algorithm>
#include <climits>

namespace brcc::python {

npy_intp countOf(const Shape& shape) {
  npy_intp count = 1;
  for (const npy_intp size : shape)
    if (__builtin_mul_overflow(count, size, &count)) count = NPY_MAX_INTP;
  return count;
}

nb::tuple tupleOf(const Shape& shape) {
  nb::list sizes;
  for (const npy_intp size : shape) sizes.append(size);
  return nb::tuple(sizes);
}

std::string toText(const Shape& shape) { return nb::repr(tupleOf(shape)).c_str(); }

std::optional<Shape> broadcast(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast(b, a);
  Shape common = a;
  auto size = common.end() - b.size();
  for (const npy_intp other : b) {
    if (*size == 1) *size = other;
    if (other != 1 && other != *size) return std::nullopt;
    ++size;
  }
  return common;
}

Sizes::Sizes(const Shape& shape, unsigned rank) : rank(rank) {
  for (unsigned axis = 0; axis < shape.size(); ++axis) extents[std::min(axis, rank - 1)] *= shape.rbegin()[axis];
}

bool fitsStream(const Shape& shape) {
  return countOf(shape) <= INT_MAX && std::ranges::all_of(shape, [](npy_intp size) { return size <= INT_MAX; });
}

}  // namespace brcc::python
