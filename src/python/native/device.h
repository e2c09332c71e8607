// The devices that streams live on.
#pragma once

#include <vector>

#include "brook/Device.h"
#include "python/native/element_type.h"
#include "runtime/device/device.h"

namespace brcc::python {

class Device {
public:
  explicit Device(brook::Device handle);

  /// Takes what `brook::getDevices` does.
  static std::vector<Device> ofEngine(const std::string& engine);
  /// A device, the name of an engine, or None for the current device.
  static Device namedBy(nb::handle choice);
  /// The one that CUDA gives that number.
  static Device ofCuda(int ordinal);
  /// Where arrays are computed and new streams go. That is the `choice` if there is one, or else `BRT_RUNTIME`'s.
  static Device current();
  /// A `contextvars.ContextVar` that holds a device or None.
  static nb::handle choice();

  const device::DeviceInfo& info() const { return *info_; }
  BaseDevice& base() const { return *static_cast<BaseDevice*>(handle_); }
  bool operator==(const Device& other) const { return info_ == other.info_; }

  /// The least rank of a stream that holds these elements here. A gather or scatter needs the rank that it declares.
  unsigned rankFor(const Shape& elements) const;

  /// These need no GIL, and leave a failure in the stream.
  brook::StreamData allocate(const ElementType& type, const Sizes& sizes) const;
  brook::StreamData wrap(const ElementType& type, const Sizes& sizes, const int* strides, void* memory,
                         bool isWritable) const;

private:
  void select() const;

  brook::Device handle_;
  const device::DeviceInfo* info_;
};

}  // namespace brcc::python
