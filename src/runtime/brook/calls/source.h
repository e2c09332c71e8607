// BRT_RUNTIME=source: runs the C++ that `brcc -p cpu` wrote, one thread after another.
#pragma once

#include "runtime/brook/calls/launch.h"

namespace brcc::runtime {

void launchSource(Call& call, const Dispatch& dispatch);

}  // namespace brcc::runtime
