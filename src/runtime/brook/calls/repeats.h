// Runs a call like an earlier one without checking and binding its arguments again.
//
// Most calls of a map come to one launch on the streams' own elements. All that leads to it depends only on the domain,
// and on the streams' devices, types, shapes and strides, and on which of them are the same. Those are the key under
// which the kernel keeps the launch. A later call with that key puts its own buffers and constants into it.
#pragma once

#include "brook/Kernel.h"
#include "core/signature/descriptor.h"
#include "runtime/device/device.h"

namespace brcc::runtime {

class Call;

struct KeptLaunch {
  const signature::PassDescriptor* pass;
  device::Program* program;
  std::vector<device::View> inputs, outputs, uavs;
  std::vector<device::ConstantSlot> slots;
  std::vector<unsigned> slotsOfArguments;  ///< Those that hold an argument's value.
  Box domain, threads;
  std::uint32_t groups;
};

/// As `runMap`, for arguments that have their streams' own regions.
Box runOrRepeatMap(Call& call, const brook::ArgumentInfo* info);

}  // namespace brcc::runtime
