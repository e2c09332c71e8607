#pragma once

#include "harness/compiler.h"
#include "runtime/device/shader.h"
#include "runtime/lift/kernel.h"

namespace brcc::cpu {

inline lift::Shader shaderOf(std::string_view source) {
  return lift::lift(device::readShader(harness::compile(source)->kernels.at(0).general.at(0)));
}

/// The first kernel of a source, for streams of that many lanes.
inline lift::Kernel kernelOf(std::string_view source, std::uint8_t lanes = 1,
                             device::Channel channel = device::Channel::Word) {
  const lift::Shader shader = shaderOf(source);
  return lift::specialise(shader, {shader, device::Format{channel, lanes}});
}

}  // namespace brcc::cpu
