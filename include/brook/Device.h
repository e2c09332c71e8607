// Choosing where streams live and kernels run.
#ifndef BROOK_DEVICE_H
#define BROOK_DEVICE_H

#include "ExportDef.h"

class BaseDevice;

namespace brook {

class BROOK_API Device {
public:
  explicit Device(BaseDevice* device = 0) : device_(device) {}

  /// "cal" or "cpu".
  const char* getType() const;
  /// The graphics APIs that the device shares streams with; always none.
  const char* getBindings() const;
  operator BaseDevice*() const { return device_; }

private:
  BaseDevice* device_;
};

/// The devices of a type, in an array that the runtime owns; null if there are none.
///   "cal": those of the engine that BRT_RUNTIME names; by default the GPUs, or the CPU if there is no GPU
///   "cpu", "opencl", "check", "source": those of that engine
///   "all": the "cal" devices, any other OpenCL devices, and the CPU
BROOK_API Device* getDevices(const char* type, unsigned int* count);

/// Makes the calling thread create its streams on the first of `devices`. A kernel runs where its streams are.
/// Returns the previous choice if `oldCount` is not null.
BROOK_API Device* useDevices(Device* devices, unsigned int count, unsigned int* oldCount = 0);

}  // namespace brook

#endif
