// A shader on a GPU: built at its first launch with each set of formats.
#pragma once

#include "runtime/engines/gpu/session.h"

namespace brcc::gpu {

/// Throws `device::Error` if the IL is not valid, or its groups are too large for the device.
std::unique_ptr<device::Program> loadProgram(Session& session, const lift::Module& module, const device::Label& label);

}  // namespace brcc::gpu
