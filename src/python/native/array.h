// NumPy's arrays, and the ways from other objects to them.
#pragma once

#include "python/native/element_type.h"
#include "python/native/layout.h"
#include "runtime/device/extent.h"

namespace brcc::python {

/// An array, or null. It is contiguous, unless `asGiven`, `exactly`, `empty` or `over` was asked for another.
class Array : public nb::object {
public:
  Array() = default;

  static Array empty(nb::handle dtype, const Shape& shape, bool inFortranOrder = false);
  static Array zeros(nb::handle dtype, const Shape& shape);
  /// A view of `bytes`, which keeps their owner alive.
  static Array over(const Layout& layout, void* bytes, nb::handle owner);

  /// `value` itself if it is an array, in any layout; or null.
  static Array asGiven(nb::handle value) {
    return value.is_valid() && PyArray_Check(value.ptr()) ? Array(nb::borrow(value)) : Array();
  }
  /// `value` itself if it is an array of that type, and contiguous or else one that a stream can wrap; or null.
  static Array exactly(nb::handle value, const ElementType& type, bool mayHaveStrides);
  /// A copy is made only if `value` needs one. Errors start with `subject`. A `dtype` of None keeps the value's.
  static Array convert(nb::handle value, nb::handle dtype, std::string_view subject);

  Array broadcastTo(const Shape& shape) const;

  Layout layout() const;
  Shape shape() const { return {PyArray_DIMS(get()), PyArray_DIMS(get()) + PyArray_NDIM(get())}; }
  nb::handle dtype() const { return reinterpret_cast<PyObject*>(PyArray_DESCR(get())); }
  bool isContiguous() const { return PyArray_IS_C_CONTIGUOUS(get()); }
  bool isInFortranOrder() const { return !isContiguous() && PyArray_IS_F_CONTIGUOUS(get()); }
  /// Only its start has a meaning, unless the array is contiguous.
  std::span<std::byte> bytes() const;
  /// In elements of that type, with x first. Null if they are no whole numbers, or too large.
  std::optional<Strides> stridesOf(const ElementType& type) const;
  bool isWritable() const { return PyArray_ISWRITEABLE(get()); }
  bool isAligned() const { return PyArray_ISALIGNED(get()); }
  bool overlaps(const Array& other) const;

private:
  explicit Array(nb::object array) : object(std::move(array)) {}
  /// An array that has the dtype already; or Python's numbers and NumPy's default dtypes as kernels' usual ones,
  /// converted and checked in one pass. Null in any other case, and if a value may not fit.
  static Array convertQuickly(nb::handle value, nb::handle dtype);
  PyArrayObject* get() const { return reinterpret_cast<PyArrayObject*>(ptr()); }
};

/// The object whose memory an array is a view of, or else the array.
nb::handle ownerOf(nb::handle array);

/// A view of complex numbers as a last axis of two reals; null if the value has none. It may be an array, a number or a
/// sequence.
nb::object pairsIn(nb::handle value);

/// An array, strided or not, that shares the memory of an output. Raises an error if the output cannot take the type.
nb::object writableViewOf(nb::handle output, const ElementType& type, std::string_view subject);

}  // namespace brcc::python
