// The outputs whose old contents a launch makes needless.
#pragma once

#include "runtime/device/device.h"
#include "runtime/lift/shader.h"

namespace brcc::lift {

/// So a new stream is not cleared first. The launch has been checked, and is about to run.
inline void forgetOverwritten(const Shader& shader, const device::Launch& launch) {
  if (shader.discards || shader.usesGlobal || !shader.buffers.empty()) return;
  for (const std::uint32_t number : shader.outputs) {
    const device::View& output = launch.outputs[number];
    if (launch.coversAllOf(output) && std::ranges::count(launch.inputs, output.buffer, &device::View::buffer) == 0)
      output.buffer->forgetContents();
  }
}

}  // namespace brcc::lift
