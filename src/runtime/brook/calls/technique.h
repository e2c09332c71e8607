// Which of a kernel's techniques runs a call; see docs/bindings.md.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

bool runsAsSource(const device::Device& device);
/// Otherwise the arguments must be made to suit the shader.
bool canEditShaders(const device::Device& device);

/// Asked before the arguments are placed, since the direct technique needs fewer copies of them.
bool gainsByDirectTechnique(Call& call, const Argument& leading);
/// Whether the call's shader finds the elements of a gather or scatter by their strides.
bool takesStrides(Call& call, const Argument& argument);
/// Whether it stores to an output stream by position, and not at its pixel.
bool hasOutputsInUavs(const Call& call);

/// For arguments that have their surfaces. Throws if no technique suits them.
const brook::TechniqueData& chooseTechnique(Call& call, const Argument& leading);

}  // namespace brcc::runtime
