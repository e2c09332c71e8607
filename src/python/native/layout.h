// Where the elements of an array lie among the bytes of another, as NumPy describes a view.
#pragma once

#include "python/native/shape.h"

namespace brcc::python {

struct Layout {
  /// In C's order, from the first byte.
  Layout(const Shape& shape, nb::handle dtype);

  npy_intp itemBytes() const { return PyDataType_ELSIZE(reinterpret_cast<PyArray_Descr*>(dtype.ptr())); }
  bool isComplex() const { return PyDataType_ISCOMPLEX(reinterpret_cast<PyArray_Descr*>(dtype.ptr())); }
  /// The first byte that an element has, and the one after the last. It must not be empty.
  std::pair<npy_intp, npy_intp> reach() const;

  /// Takes integers, slices, None and an ellipsis; or the name of a field.
  Layout indexed(nb::handle key) const;
  /// `axes` is a permutation, which may count from the end; or else empty, to reverse them.
  Layout transposed(const Shape& axes) const;
  /// Null if that needs a copy. The shape has as many elements.
  std::optional<Layout> reshaped(const Shape& newShape) const;
  Layout broadcastTo(const Shape& newShape) const;
  /// A complex number as a last axis of two reals, and back. The first leaves any other dtype as it is.
  Layout asReal() const;
  Layout asComplex() const;

  Shape shape, strides;
  npy_intp offset = 0;
  nb::object dtype;
};

/// One of the sizes may be -1. Raises an error unless they make `count` elements.
Shape resolvedShape(Shape shape, npy_intp count);
/// From 0. Raises an error if there is no such axis.
std::size_t axisAmong(npy_intp axis, std::size_t axes);

}  // namespace brcc::python
