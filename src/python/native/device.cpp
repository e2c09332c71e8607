#include "python/native/device.h"

#include <nanobind/stl/string.h>

#include <algorithm>

#include "python/native/errors.h"
#include "runtime/brook/devices.h"

namespace brcc::python {
namespace {

/// The GIL guards it.
std::optional<Device> byDefault;

Device defaultDevice() {
  brook::useDevices(nullptr, 0);
  const brook::StreamData probe = binding::makeStream(signature::Element::of({}), Sizes({}, 1).dimensions());
  StreamErrors errors;
  errors.collect(probe);
  errors.report();
  return Device(*probe.getDevices(nullptr));
}

}  // namespace

Device::Device(brook::Device handle) : handle_(handle), info_(&static_cast<BaseDevice*>(handle)->device.info()) {}

std::vector<Device> Device::ofEngine(const std::string& engine) {
  unsigned count = 0;
  const brook::Device* handles = brook::getDevices(engine.c_str(), &count);
  std::vector<Device> devices;
  for (const brook::Device& handle : std::span(handles, count))
    if (std::ranges::count(devices, Device(handle)) == 0) devices.emplace_back(handle);
  return devices;
}

Device Device::namedBy(nb::handle choice) {
  if (choice.is_none()) return current();
  if (nb::isinstance<Device>(choice)) return nb::cast<Device>(choice);
  if (!nb::isinstance<nb::str>(choice))
    raiseTypeError("'device' is a Device or the name of an engine, not {}", nb::inst_name(choice).c_str());
  const auto engine = nb::cast<std::string>(choice);
  const std::vector<Device> devices = ofEngine(engine);
  if (devices.empty())
    raiseDeviceError(fmt::format("there is no device '{}'; the engines are cpu, cuda, opencl and check", engine));
  return devices.front();
}

Device Device::ofCuda(int ordinal) {
  for (const Device& device : ofEngine("cuda"))
    if (device.info().cudaDevice == ordinal) return device;
  raiseDeviceError(
      fmt::format("an array is on GPU {}, which the cuda engine lacks; pip install 'brook-plus[cuda]'", ordinal));
}

Device Device::current() {
  static const nb::handle get = nb::object(choice().attr("get")).release();
  if (const nb::object chosen = get(); !chosen.is_none()) return nb::cast<Device>(chosen);
  if (!byDefault) byDefault = defaultDevice();
  return *byDefault;
}

nb::handle Device::choice() {
  static const nb::handle variable =
      nb::module_::import_("contextvars").attr("ContextVar")("brook.device", nb::arg("default") = nb::none()).release();
  return variable;
}

unsigned Device::rankFor(const Shape& elements) const {
  // On a Radeon, only streams of rank 2 have sides of limited length.
  if (info().hasRadeonLimits && elements.size() == 2 &&
      (elements[0] > info().maxHeight || elements[1] > info().maxWidth))
    return 3;
  return std::clamp<unsigned>(elements.size(), 1, maxRank);
}

brook::StreamData Device::allocate(const ElementType& type, const Sizes& sizes) const {
  select();
  return binding::makeStream(type.element(), sizes.dimensions());
}

brook::StreamData Device::wrap(const ElementType& type, const Sizes& sizes, const int* strides, void* memory,
                               bool isWritable) const {
  select();
  return binding::wrapMemory(memory, isWritable, type.element(), sizes.dimensions(), strides);
}

void Device::select() const {
  brook::Device handle = handle_;
  brook::useDevices(&handle, 1);
}

}  // namespace brcc::python
