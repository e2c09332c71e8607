// Decides for each launch whether it is put off, takes in its producers, or goes straight to the engine.
#pragma once

#include "runtime/fusion/streams.h"

namespace brcc::fusion {

std::unique_ptr<device::Program> loadProgram(Context& context, const lift::Module& module, const device::Label& label);

}  // namespace brcc::fusion
