#include "python/native/stream_type.h"

#include <nanobind/stl/string.h>

#include "python/native/tensors.h"

namespace brcc::python {
namespace {

using namespace nb::literals;

/// As NumPy's methods take them: as arguments, or as one sequence.
Shape integersIn(const nb::args& arguments) {
  const bool isSequence =
      arguments.size() == 1 && nb::cast<bool>(nb::module_::import_("numpy").attr("iterable")(arguments[0]));
  Shape integers;
  for (const nb::handle each : isSequence ? arguments[0] : nb::handle(arguments))
    integers.push_back(nb::cast<npy_intp>(nb::module_::import_("operator").attr("index")(each)));
  return integers;
}

void construct(Stream* self, nb::handle data, nb::handle dtype, nb::handle device) {
  const BorrowedTensors tensors({&data, 1});
  if (const nb::handle lent = tensors.streamFor(0); lent.is_valid()) {
    const auto& source = nb::cast<const Stream&>(lent);
    if (dtype.is_none() && (device.is_none() || Device::namedBy(device) == source.device())) {
      new (self) Stream(source.copy());
      return;
    }
    data = lent;
  }
  const Array array = Array::convert(data, dtype, "Stream() argument 'data'");
  const Stream stream = Stream::zeros(array.dtype(), array.shape(), Device::namedBy(device));
  stream.assign(array);
  new (self) Stream(stream);
}

Stream zeros(nb::handle sizes, nb::handle dtype, nb::handle device) {
  const Shape shape = shapeFrom(sizes);
  return Stream::zeros(nb::module_::import_("numpy").attr("dtype")(dtype), shape, Device::namedBy(device));
}

nb::object asArray(const Stream& stream, nb::handle dtype, nb::handle copy) {
  if (copy.is(Py_False)) raiseValueError("a stream becomes an array only by a copy, or through np.from_dlpack");
  return dtype.is_none() ? stream.toArray() : stream.toArray().attr("astype")(dtype, "copy"_a = false);
}

npy_intp lengthOf(const Stream& stream) {
  if (stream.shape().empty()) raiseTypeError("a stream without axes has no length");
  return stream.shape()[0];
}

Stream reshaped(const Stream& stream, const nb::args& sizes) {
  const Shape shape = resolvedShape(integersIn(sizes), countOf(stream.shape()));
  if (const std::optional<Layout> view = stream.layout().reshaped(shape)) return stream.with(*view);
  const Stream copy = stream.copy();
  return copy.with(*copy.layout().reshaped(shape));
}

/// Python's own answers would go by a stream's identity and length, and not by its elements.
void compareAsArrays(nb::class_<Stream>& type) {
  for (const char* name : {"__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__contains__"}) {
    const auto compare = [name](const Stream& stream, nb::handle other) {
      return stream.toArray().attr(name)(nb::isinstance<Stream>(other) ? nb::cast<const Stream&>(other).toArray()
                                                                       : other);
    };
    type.def(name, compare, "other"_a.none());
  }
  type.def("__bool__", [](const Stream& stream) { return stream.toArray().attr("__bool__")(); });
  type.attr("__hash__") = nb::none();
  // Python would otherwise take the IndexError of a stream without axes for the end of its elements.
  type.def("__iter__", [](nb::handle self) {
    lengthOf(nb::cast<const Stream&>(self));
    return nb::steal(PySeqIter_New(self.ptr()));
  });
}

void convertToNumbers(nb::class_<Stream>& type) {
  for (const auto& [method, number] :
       {std::pair("__float__", "float"), {"__int__", "int"}, {"__complex__", "complex"}}) {
    type.def(method, [number](const Stream& stream) {
      if (countOf(stream.shape()) != 1)
        raiseTypeError("{}() takes a stream of one element, not of shape {}", number, toText(stream.shape()));
      return nb::module_::import_("builtins").attr(number)(stream.toArray().attr("item")());
    });
  }
}

void defineViews(nb::class_<Stream>& type) {
  const auto indexed = [](const Stream& stream, nb::handle key) { return stream.with(stream.layout().indexed(key)); };
  const auto assignAt = [=](const Stream& stream, nb::handle key, nb::handle value) {
    const BorrowedTensors tensors({&value, 1});
    indexed(stream, key).assign(tensors.streamFor(0).is_valid() ? tensors.streamFor(0) : value);
  };
  const auto transposed = [](const Stream& stream, const nb::args& axes) {
    const bool isDefault = axes.size() == 1 && axes[0].is_none();
    return stream.with(stream.layout().transposed(isDefault ? Shape() : integersIn(axes)));
  };
  type.def("__getitem__", indexed, "key"_a.none())
      .def("__setitem__", assignAt, "key"_a.none(), "value"_a.none())
      .def("reshape", &reshaped, "As NumPy's: a view if strides allow it, and otherwise a copy.")
      .def("transpose", transposed, "A view with the axes in that order, or else reversed.")
      .def_prop_ro("T", [](const Stream& stream) { return stream.with(stream.layout().transposed({})); })
      .def("copy", &Stream::copy, "A new stream on the same device, in C's order.")
      .def("__copy__", &Stream::copy);
}

void defineExport(nb::class_<Stream>& type) {
  const auto give = [](nb::handle self, const nb::kwargs& options) {
    return nb::module_::import_("brook._dlpack").attr("export")(self, **options);
  };
  const auto deviceOf = [](const Stream& stream) {
    constexpr int cpu = 1, cuda = 2;
    const std::optional<int> gpu = stream.device().info().cudaDevice;
    return nb::make_tuple(gpu ? cuda : cpu, gpu.value_or(0));
  };
  type.def("__dlpack__", give).def("__dlpack_device__", deviceOf).def("_exported", &exported);
}

}  // namespace

Shape shapeFrom(nb::handle sizes) {
  Shape shape;
  for (const nb::handle size : nb::module_::import_("brook._conversions").attr("to_shape")(sizes))
    shape.push_back(nb::cast<npy_intp>(size));
  return shape;
}

void defineStreams(nb::module_& module) {
  nb::class_<Stream> type(module, "Stream", nb::is_final(), nb::is_weak_referenceable(),
                          "A copy of an array that stays on a device. Its views share its elements.");
  compareAsArrays(type);
  convertToNumbers(type);
  defineViews(type);
  defineExport(type);
  type.def("__init__", &construct, "data"_a.none(), "dtype"_a.none() = nb::none(), "device"_a.none() = nb::none())
      .def_static("zeros", &zeros, "shape"_a, "dtype"_a = "float32", "device"_a.none() = nb::none())
      .def_prop_ro("shape", [](const Stream& stream) { return tupleOf(stream.shape()); })
      .def_prop_ro("ndim", [](const Stream& stream) { return stream.shape().size(); })
      .def_prop_ro("size", [](const Stream& stream) { return countOf(stream.shape()); })
      .def_prop_ro("dtype", [](const Stream& stream) { return nb::borrow(stream.dtype()); })
      .def_prop_ro("device", &Stream::device)
      .def("numpy", &Stream::toArray, "Waits for the stream, and copies it to a new array.")
      .def("finish", &Stream::finish, "Waits for the work on the stream, and raises any error of that work.")
      .def("__array__", &asArray, "dtype"_a.none() = nb::none(), "copy"_a.none() = nb::none())
      .def("__len__", &lengthOf)
      .def("__reduce__",
           [](const Stream& stream) { return nb::make_tuple(nb::type<Stream>(), nb::make_tuple(stream.toArray())); })
      .def("__repr__", [](const Stream& stream) {
        return fmt::format("<brook.Stream of {}, shape {}, on {}>", nb::str(stream.dtype()).c_str(),
                           toText(stream.shape()), stream.device().info().engine);
      });
}

}  // namespace brcc::python
