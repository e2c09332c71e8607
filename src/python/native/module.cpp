// `brook._native`. ../brook/_native.pyi has its types.
#define BROOK_IMPORTS_NUMPY
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/native/call.h"
#include "python/native/compilation.h"
#include "python/native/running.h"
#include "python/native/stream_type.h"

namespace brcc::python {
namespace {

using namespace nb::literals;

/// The base of `brook.Kernel`.
struct Launcher {
  std::shared_ptr<Kernel> kernel;
  Selection selection;
};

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

void defineProfiles(nb::module_& module) {
  module.def("begin_profile", [] { runWithoutGil(embedding::beginProfile); });
  module.def("end_profile", [] {
    std::string table;
    runWithoutGil([&] { table = embedding::endProfile(); });
    return decode(table);
  });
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
  defineProfiles(module);
  takeOverMessages();
}
