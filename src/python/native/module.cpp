// `brook._native`. ../brook/_native.pyi has its types.
#define BROOK_IMPORTS_NUMPY
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/native/call.h"
#include "python/native/compilation.h"

namespace brcc::python {
namespace {

using namespace nb::literals;

/// The base of `brook.Kernel`.
struct Launcher {
  std::shared_ptr<Kernel> kernel;
  Selection selection;
};

Shape shapeFrom(nb::handle sizes) {
  Shape shape;
  for (const nb::handle size : nb::module_::import_("brook._conversions").attr("to_shape")(sizes))
    shape.push_back(nb::cast<npy_intp>(size));
  return shape;
}

void defineDevices(nb::module_& module) {
  nb::class_<Device>(module, "Device", "Where streams live and kernels run; see `devices`.")
      .def_prop_ro("engine", [](const Device& device) { return device.info().engine; })
      .def_prop_ro("name", [](const Device& device) { return decode(device.info().name); })
      .def_prop_ro("is_gpu", [](const Device& device) { return device.info().isGpu; })
      .def("__eq__", &Device::operator==, nb::is_operator())
      .def("__hash__", [](const Device& device) { return std::hash<std::string>()(device.info().name); })
      .def("__repr__", [](const Device& device) {
        return decode(fmt::format("<brook.Device {}: {}>", device.info().engine, device.info().name));
      });
  module.def("devices", &Device::ofEngine);
  module.def("find_device", &Device::namedBy, "choice"_a.none());
  module.attr("chosen_device") = Device::choice();
}

void construct(Stream* stream, nb::handle data, nb::handle dtype, nb::handle device) {
  new (stream) Stream(Stream::copyOf(Array::convert(data, dtype, "Stream() argument 'data'"), Device::namedBy(device)));
}

Stream zeros(nb::handle sizes, nb::handle dtype, nb::handle device) {
  const Shape shape = shapeFrom(sizes);
  const nb::object element = nb::module_::import_("numpy").attr("dtype")(dtype);
  return Stream::zeros(ElementType::likeliestFor(element, shape), shape, Device::namedBy(device));
}

nb::object asArray(const Stream& stream, nb::handle dtype, nb::handle copy) {
  if (copy.is(Py_False)) raiseValueError("a stream becomes an array only by a copy");
  return dtype.is_none() ? stream.toArray() : stream.toArray().attr("astype")(dtype, "copy"_a = false);
}

npy_intp lengthOf(const Stream& stream) {
  if (stream.shape().empty()) raiseTypeError("a stream without axes has no length");
  return stream.shape()[0];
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

void defineStreams(nb::module_& module) {
  nb::class_<Stream> type(module, "Stream", nb::is_final(), nb::is_weak_referenceable(),
                          "A copy of an array that stays on a device. A slice shares its elements.");
  compareAsArrays(type);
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
      .def("__getitem__", &Stream::slice, "key"_a.none())
      .def(
          "__setitem__",
          [](const Stream& stream, nb::handle key, nb::handle value) { stream.slice(key).assign(value); },
          "key"_a.none(), "value"_a.none())
      .def("__reduce__",
           [](const Stream& stream) { return nb::make_tuple(nb::type<Stream>(), nb::make_tuple(stream.toArray())); })
      .def("__repr__", [](const Stream& stream) {
        return fmt::format("<brook.Stream of {}, shape {}, on {}>", nb::str(stream.dtype()).c_str(),
                           toText(stream.shape()), stream.device().info().engine);
      });
}

void defineCompiler(nb::module_& module) {
  nb::class_<Parameter>(module, "Parameter")
      .def_ro("name", &Parameter::name)
      .def_ro("is_vout", &Parameter::isVout)
      .def_prop_ro("is_optional", &Parameter::isOptional)
      .def_prop_ro("declaration", &Parameter::declaration);
  nb::class_<Kernel>(module, "CompiledKernel")
      .def_prop_ro("name", [](const Kernel& kernel) { return kernel.signature().name; })
      .def_prop_ro("comment", [](const Kernel& kernel) { return decode(kernel.signature().documentation); })
      .def_prop_ro("is_reduction", [](const Kernel& kernel) { return kernel.signature().isReduction; })
      .def_prop_ro("parameters", &Kernel::parameters)
      .def_prop_ro("il", [](const Kernel& kernel) { return decode(kernel.il()); });
  nb::class_<Compilation>(module, "Compilation")
      .def(nb::init<nb::bytes, nb::tuple, std::optional<nb::tuple>>(), "text"_a, "arguments"_a, "headers"_a.none())
      .def_ro("succeeded", &Compilation::succeeded)
      .def_ro("diagnostics", &Compilation::diagnostics)
      .def_ro("headers", &Compilation::headers)
      .def_ro("kernels", &Compilation::kernels)
      .def_ro("structs", &Compilation::structs);
}

/// As the type's own slot, which saves a small call the look-up of `__call__`.
PyObject* callLauncher(PyObject* self, PyObject* positional, PyObject* named) try {
  if (!nb::inst_ready(self)) raiseTypeError("the kernel has not been initialised");
  const Launcher& launcher = *nb::inst_ptr<Launcher>(self);
  return call(*launcher.kernel, launcher.selection, nb::borrow<nb::tuple>(positional), named).release().ptr();
} catch (nb::python_error& error) {
  error.restore();
  return nullptr;
} catch (const std::bad_alloc&) {
  return PyErr_NoMemory();
} catch (const std::exception& error) {
  return PyErr_Format(PyExc_RuntimeError, "%s", error.what());
}

void defineLauncher(nb::module_& module) {
  const auto construct = [](Launcher* launcher, std::shared_ptr<Kernel> kernel, nb::handle shape,
                            std::vector<nb::slice> box) {
    new (launcher)
        Launcher{std::move(kernel), {shape.is_none() ? std::optional<Shape>() : shapeFrom(shape), std::move(box)}};
  };
  static const std::array<PyType_Slot, 2> slots{{{Py_tp_call, reinterpret_cast<void*>(&callLauncher)}}};
  nb::class_<Launcher>(module, "Launcher", nb::type_slots(slots.data()))
      .def("__init__", construct, "kernel"_a, "shape"_a.none(), "box"_a)
      .def(
          "_scan",
          [](const Launcher& launcher, nb::handle first, const nb::tuple& positional, const nb::dict& named) {
            return scan(*launcher.kernel, first, positional, named);
          },
          "first"_a.none(), "args"_a, "kwargs"_a);
}

}  // namespace
}  // namespace brcc::python

NB_MODULE(_native, module) {
  using namespace brcc::python;
  if (_import_array() != 0) throw nb::python_error();
  // Kernels in a module's globals are often still alive at exit.
  nb::set_leak_warnings(false);
  module.attr("version") = BROOK_VERSION;
  defineDevices(module);
  defineStreams(module);
  defineCompiler(module);
  defineLauncher(module);
}
