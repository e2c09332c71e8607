// BRT_RUNTIME=source: runs the C++ that `brcc -p cpu` wrote, one thread after another.
#pragma once

#include "runtime/brook/calls/domain.h"

namespace brcc::runtime {

void launchSource(Call& call, const Domain& domain, const Extent& factor);

}  // namespace brcc::runtime
