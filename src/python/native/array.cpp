#include "python/native/array.h"

#include "python/native/errors.h"

namespace brcc::python {
namespace {

nb::object conversion(const char* name) { return nb::module_::import_("brook._conversions").attr(name); }

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

/// NumPy's constructors take the reference over.
PyArray_Descr* newReferenceTo(nb::handle dtype) { return reinterpret_cast<PyArray_Descr*>(dtype.inc_ref().ptr()); }

}  // namespace

Array Array::empty(const ElementType& type, const Shape& shape) {
  return Array(checked(PyArray_Empty(shape.size(), shape.data(), newReferenceTo(type.dtype()), 0)));
}

Array Array::zeros(const ElementType& type, const Shape& shape) {
  return Array(checked(PyArray_Zeros(shape.size(), shape.data(), newReferenceTo(type.dtype()), 0)));
}

Array Array::exactly(nb::handle value, const ElementType& type) {
  if (!PyArray_CheckExact(value.ptr())) return {};
  Array array(nb::borrow(value));
  return PyArray_IS_C_CONTIGUOUS(array.get()) && type.hasDtype(array.dtype()) ? std::move(array) : Array();
}

Array Array::convert(nb::handle value, nb::handle dtype, std::string_view subject) {
  return Array(conversion("to_input")(value, dtype, decode(subject)));
}

Array Array::broadcastTo(const Shape& shape) const {
  return Array(nb::module_::import_("numpy").attr("broadcast_to")(*this, tupleOf(shape)).attr("copy")());
}

std::span<std::byte> Array::bytes() const {
  return {static_cast<std::byte*>(PyArray_DATA(get())), static_cast<std::size_t>(PyArray_NBYTES(get()))};
}

bool Array::overlaps(const Array& other) const {
  const std::span<std::byte> a = bytes(), b = other.bytes();
  return std::max(a.data(), b.data()) < std::min(a.data() + a.size(), b.data() + b.size());
}

nb::object writableViewOf(nb::handle output, const ElementType& type, std::string_view subject) {
  return conversion("to_output")(output, type.dtype(), decode(subject));
}

}  // namespace brcc::python
