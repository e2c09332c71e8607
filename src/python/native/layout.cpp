#include "python/native/layout.h"

#include <algorithm>

#include "python/native/errors.h"

namespace brcc::python {
namespace {

nb::object dtypeNumbered(int number) { return nb::steal(reinterpret_cast<PyObject*>(PyArray_DescrFromType(number))); }

Layout fieldOf(Layout layout, nb::handle name) {
  const nb::object fields = layout.dtype.attr("fields");
  if (fields.is_none() || PyMapping_HasKey(fields.ptr(), name.ptr()) == 0)
    raiseValueError("the stream's elements have no field {}", nb::repr(name).c_str());
  const nb::object type = fields[name][0];
  Shape inner;
  for (const nb::handle size : type.attr("shape")) inner.push_back(nb::cast<npy_intp>(size));
  const Layout field(inner, type.attr("base"));
  layout.shape.append(field.shape);
  layout.strides.append(field.strides);
  layout.offset += nb::cast<npy_intp>(fields[name][1]);
  layout.dtype = field.dtype;
  return layout;
}

npy_intp positionIn(npy_intp size, nb::handle index) {
  if (PyIndex_Check(index.ptr()) == 0 || PyBool_Check(index.ptr()) ||
      (PyArray_Check(index.ptr()) && !PyArray_IsZeroDim(index.ptr())))
    raiseTypeError("a stream's index is an integer, a slice, None or an ellipsis, not {}",
                   nb::inst_name(index).c_str());
  const npy_intp position = PyNumber_AsSsize_t(index.ptr(), PyExc_IndexError);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  if (position < -size || position >= size)
    raise(PyExc_IndexError, fmt::format("the index {} is outside an axis of size {}", position, size));
  return position < 0 ? position + size : position;
}

}  // namespace

Layout::Layout(const Shape& shape, nb::handle dtype) : shape(shape), strides(shape.size()), dtype(nb::borrow(dtype)) {
  npy_intp stride = itemBytes();
  for (std::size_t axis = shape.size(); axis-- != 0; stride *= std::max<npy_intp>(shape[axis], 1))
    strides[axis] = stride;
}

std::pair<npy_intp, npy_intp> Layout::reach() const {
  npy_intp begin = offset, end = offset + itemBytes();
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    (strides[axis] < 0 ? begin : end) += (shape[axis] - 1) * strides[axis];
  return {begin, end};
}

Layout Layout::indexed(nb::handle key) const {
  if (nb::isinstance<nb::str>(key)) return fieldOf(*this, key);
  const nb::tuple indices = nb::isinstance<nb::tuple>(key) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
  const auto countOf = [&](nb::handle special) -> std::size_t {
    return std::count_if(indices.begin(), indices.end(), [&](nb::handle index) { return index.is(special); });
  };
  const std::size_t ellipses = countOf(nb::ellipsis()), named = indices.size() - ellipses - countOf(nb::none());
  if (ellipses > 1) raise(PyExc_IndexError, "an index can have only one ellipsis");
  if (named > shape.size())
    raise(PyExc_IndexError, fmt::format("{} indices are too many for {} axes", named, shape.size()));

  Layout part({}, dtype);
  part.offset = offset;
  const auto add = [&](npy_intp size, npy_intp stride) {
    part.shape.push_back(size);
    part.strides.push_back(stride);
  };
  std::size_t axis = 0;
  const auto keep = [&](std::size_t axes) {
    for (; axes != 0; --axes, ++axis) add(shape[axis], strides[axis]);
  };
  for (const nb::handle index : indices) {
    if (index.is(nb::ellipsis())) {
      keep(shape.size() - named);
    } else if (index.is_none()) {
      add(1, 0);
    } else if (nb::isinstance<nb::slice>(index)) {
      const auto [start, stop, step, length] = nb::borrow<nb::slice>(index).compute(shape[axis]);
      if (length != 0) part.offset += start * strides[axis];
      add(static_cast<npy_intp>(length), (length > 1 ? step : 1) * strides[axis]);
      ++axis;
    } else {
      part.offset += positionIn(shape[axis], index) * strides[axis];
      ++axis;
    }
  }
  keep(shape.size() - axis);
  return part;
}

Layout Layout::transposed(const Shape& axes) const {
  if (!axes.empty() && axes.size() != shape.size())
    raiseValueError("{} is no order of {} axes", toText(axes), shape.size());
  Layout turned = *this;
  std::uint64_t seen = 0;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = axes.empty() ? shape.size() - 1 - i : axisAmong(axes[i], shape.size());
    if (std::exchange(seen, seen | 1ULL << axis) >> axis & 1) raiseValueError("{} has an axis twice", toText(axes));
    turned.shape[i] = shape[axis];
    turned.strides[i] = strides[axis];
  }
  return turned;
}

/// From the innermost, each new axis takes its elements from a run of old ones that continue each other.
std::optional<Layout> Layout::reshaped(const Shape& newShape) const {
  Layout result(newShape, dtype);
  result.offset = offset;
  if (countOf(shape) == 0) return result;
  std::size_t next = shape.size();
  npy_intp left = 1, stride = itemBytes();
  for (std::size_t axis = newShape.size(); axis-- != 0;) {
    while (left % newShape[axis] != 0) {
      if (shape[--next] == 1) continue;
      if (left == 1) stride = strides[next];
      if (strides[next] != stride * left) return std::nullopt;
      left *= shape[next];
    }
    result.strides[axis] = stride;
    stride *= newShape[axis];
    left /= newShape[axis];
  }
  return result;
}

Layout Layout::broadcastTo(const Shape& newShape) const {
  Layout result = *this;
  result.shape = newShape;
  result.strides.insert(result.strides.begin(), newShape.size() - shape.size(), 0);
  for (std::size_t i = 0; i < shape.size(); ++i)
    if (shape.rbegin()[i] == 1) result.strides.rbegin()[i] = 0;
  return result;
}

Layout Layout::asReal() const {
  if (!isComplex()) return *this;
  Layout real = *this;
  real.dtype = dtypeNumbered(itemBytes() == 2 * sizeof(float) ? NPY_FLOAT32 : NPY_FLOAT64);
  if (!PyDataType_ISNOTSWAPPED(reinterpret_cast<PyArray_Descr*>(dtype.ptr())))
    real.dtype = real.dtype.attr("newbyteorder")();
  real.shape.push_back(2);
  real.strides.push_back(real.itemBytes());
  return real;
}

Layout Layout::asComplex() const {
  Layout complex = *this;
  complex.dtype = dtypeNumbered(itemBytes() == sizeof(float) ? NPY_COMPLEX64 : NPY_COMPLEX128);
  complex.shape.pop_back();
  complex.strides.pop_back();
  return complex;
}

Shape resolvedShape(Shape shape, npy_intp count) {
  const Shape given = shape;
  if (auto* const open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    *open = countOf(shape) > 0 ? count / countOf(shape) : -1;
  }
  if (countOf(shape) != count || std::ranges::any_of(shape, [](npy_intp size) { return size < 0; }))
    raiseValueError("{} elements cannot have the shape {}", count, toText(given));
  return shape;
}

std::size_t axisAmong(npy_intp axis, std::size_t axes) {
  const auto count = static_cast<npy_intp>(axes);
  if (axis < -count || axis >= count) raiseValueError("there is no axis {} among {}", axis, axes);
  return axis < 0 ? axis + count : axis;
}

}  // namespace brcc::python
