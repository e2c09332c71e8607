#include "python/native/array.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "python/native/errors.h"
#include "python/native/gil.h"

namespace brcc::python {
namespace {

constexpr std::size_t worthReleasingGil = 1 << 14;

nb::object conversion(const char* name) { return nb::module_::import_("brook._conversions").attr(name); }

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

/// NumPy's constructors take the reference over.
PyArray_Descr* newReferenceTo(nb::handle dtype) { return reinterpret_cast<PyArray_Descr*>(dtype.inc_ref().ptr()); }

Layout layoutOf(PyArrayObject* array) {
  Layout layout({PyArray_DIMS(array), PyArray_DIMS(array) + PyArray_NDIM(array)},
                reinterpret_cast<PyObject*>(PyArray_DESCR(array)));
  std::copy_n(PyArray_STRIDES(array), layout.shape.size(), layout.strides.begin());
  return layout;
}

/// In 64 bits, as a real if that is wanted. Null unless it is a `float`, or an `int` of 32 bits.
nb::object arrayOfNumber(nb::handle value, int wanted) {
  std::int32_t integer = 0;
  const bool isInteger = PyLong_CheckExact(value.ptr()) && nb::try_cast(value, integer);
  if (!isInteger && !PyFloat_CheckExact(value.ptr())) return {};
  return checked(PyArray_FROM_OT(value.ptr(), isInteger && !PyTypeNum_ISFLOAT(wanted) ? NPY_INT64 : NPY_FLOAT64));
}

// These say whether each value is sure to fit. They have no branch, so that they run in vectors.

bool narrow(const double* from, float* to, std::size_t count) {
  unsigned infinite = 0;
  for (std::size_t i = 0; i < count; ++i) {
    to[i] = static_cast<float>(from[i]);
    infinite |= std::abs(to[i]) > std::numeric_limits<float>::max() ? 1 : 0;
  }
  return infinite == 0;
}

bool narrow(const std::uint64_t* from, std::uint32_t* to, std::size_t count) {
  constexpr std::uint64_t bias = 1U << 31;
  std::uint64_t biased = 0;
  for (std::size_t i = 0; i < count; ++i) {
    to[i] = static_cast<std::uint32_t>(from[i]);
    biased |= from[i] + bias;
  }
  return biased < 2 * bias;
}

}  // namespace

Array Array::empty(nb::handle dtype, const Shape& shape, bool inFortranOrder) {
  return Array(checked(PyArray_Empty(shape.size(), shape.data(), newReferenceTo(dtype), inFortranOrder)));
}

Array Array::zeros(nb::handle dtype, const Shape& shape) {
  return Array(checked(PyArray_Zeros(shape.size(), shape.data(), newReferenceTo(dtype), 0)));
}

Array Array::over(const Layout& layout, void* bytes, nb::handle owner) {
  const bool isWritable =
      !PyArray_Check(owner.ptr()) || PyArray_ISWRITEABLE(reinterpret_cast<PyArrayObject*>(owner.ptr()));
  Array view(checked(PyArray_NewFromDescr(
      &PyArray_Type, newReferenceTo(layout.dtype), layout.shape.size(), layout.shape.data(), layout.strides.data(),
      static_cast<std::byte*>(bytes) + layout.offset, isWritable ? NPY_ARRAY_WRITEABLE : 0, nullptr)));
  if (PyArray_SetBaseObject(view.get(), owner.inc_ref().ptr()) != 0) throw nb::python_error();
  return view;
}

Layout Array::layout() const { return layoutOf(get()); }

Array Array::exactly(nb::handle value, const ElementType& type, bool mayHaveStrides) {
  if (!PyArray_CheckExact(value.ptr())) return {};
  Array array(nb::borrow(value));
  if (!type.hasDtype(array.dtype())) return {};
  return array.isContiguous() || (mayHaveStrides && array.isAligned() && array.stridesOf(type)) ? std::move(array)
                                                                                                : Array();
}

std::optional<Strides> Array::stridesOf(const ElementType& type) const {
  const int axes = PyArray_NDIM(get()) - (type.lanes() != 1 ? 1 : 0);
  const npy_intp* strides = PyArray_STRIDES(get());
  if (axes < 0 || std::cmp_greater(axes, maxRank) || (type.lanes() != 1 && strides[axes] != PyArray_ITEMSIZE(get())))
    return std::nullopt;
  const npy_intp bytes = PyArray_ITEMSIZE(get()) * type.lanes();
  Strides elements{};
  npy_intp reach = 1;
  for (int axis = 0; axis < axes; ++axis) {
    const npy_intp size = PyArray_DIM(get(), axis), stride = size != 1 ? strides[axis] : 0;
    reach += (size - 1) * std::abs(stride / bytes);
    // Only what is read may repeat an element.
    if (stride % bytes != 0 || std::cmp_greater(reach, maxElements) || (stride == 0 && size != 1 && isWritable()))
      return std::nullopt;
    elements[axes - 1 - axis] = static_cast<std::int32_t>(stride / bytes);
  }
  return elements;
}

Array Array::convertQuickly(nb::handle value, nb::handle dtype) {
  if (!PyArray_DescrCheck(dtype.ptr())) return {};
  const auto* wanted = reinterpret_cast<const PyArray_Descr*>(dtype.ptr());
  Array wide(PyArray_CheckExact(value.ptr()) ? nb::borrow(value) : arrayOfNumber(value, wanted->type_num));
  if (!wide.is_valid()) return {};
  if (areSameDtype(wide.dtype(), dtype) && PyArray_ISCARRAY_RO(wide.get()) && wanted->type_num != NPY_VOID) return wide;
  const bool isReal = PyArray_TYPE(wide.get()) == NPY_FLOAT64 && wanted->type_num == NPY_FLOAT32;
  const bool isInteger = PyArray_TYPE(wide.get()) == NPY_INT64 && wanted->type_num == NPY_INT32;
  if (!(isReal || isInteger) || !PyArray_ISCARRAY_RO(wide.get()) || !PyArray_ISNBO(wanted->byteorder)) return {};

  const Shape shape = wide.shape();
  Array result = empty(dtype, shape);
  const void* from = wide.bytes().data();
  void* to = result.bytes().data();
  const std::size_t count = countOf(shape);
  std::optional<ReleasedGil> released;
  if (count >= worthReleasingGil) released.emplace();
  const bool fits = isReal ? narrow(static_cast<const double*>(from), static_cast<float*>(to), count)
                           : narrow(static_cast<const std::uint64_t*>(from), static_cast<std::uint32_t*>(to), count);
  released.reset();
  return fits ? std::move(result) : Array();
}

Array Array::convert(nb::handle value, nb::handle dtype, std::string_view subject) {
  if (Array result = convertQuickly(value, dtype); result.is_valid()) return result;
  return Array(conversion("to_input")(value, dtype, decode(subject)));
}

Array Array::broadcastTo(const Shape& shape) const {
  Array result = empty(dtype(), shape);
  if (PyArray_CopyInto(result.get(), get()) != 0) throw nb::python_error();
  return result;
}

std::span<std::byte> Array::bytes() const {
  return {static_cast<std::byte*>(PyArray_DATA(get())), static_cast<std::size_t>(PyArray_NBYTES(get()))};
}

bool Array::overlaps(const Array& other) const {
  const auto boundsOf = [](const Array& array) {
    const std::span<std::byte> bytes = array.bytes();
    if (array.isContiguous() || bytes.empty()) return bytes;
    const auto [begin, end] = array.layout().reach();
    return std::span(bytes.data() + begin, bytes.data() + end);
  };
  const std::span<std::byte> a = boundsOf(*this), b = boundsOf(other);
  if (std::max(a.data(), b.data()) >= std::min(a.data() + a.size(), b.data() + b.size())) return false;
  return (isContiguous() && other.isContiguous()) ||
         nb::cast<bool>(nb::module_::import_("numpy").attr("shares_memory")(*this, other));
}

nb::object pairsIn(nb::handle value) {
  if (!PyArray_CheckExact(value.ptr())) {
    const nb::object array = conversion("to_complex")(value);
    return array.is_none() ? nb::object() : pairsIn(array);
  }
  auto* array = reinterpret_cast<PyArrayObject*>(value.ptr());
  if (!PyArray_ISCOMPLEX(array) || PyArray_TYPE(array) == NPY_CLONGDOUBLE) return {};
  return Array::over(layoutOf(array).asReal(), PyArray_DATA(array), value);
}

nb::handle ownerOf(nb::handle array) {
  PyObject* base = PyArray_Check(array.ptr()) ? PyArray_BASE(reinterpret_cast<PyArrayObject*>(array.ptr())) : nullptr;
  return base != nullptr ? ownerOf(base) : array;
}

nb::object writableViewOf(nb::handle output, const ElementType& type, std::string_view subject) {
  return conversion("to_output")(output, type.dtype(), decode(subject));
}

}  // namespace brcc::python
