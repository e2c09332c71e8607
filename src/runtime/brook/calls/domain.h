// The execution domain: which threads a call runs.
#pragma once

#include <memory_resource>
#include <vector>

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// Fills in what the user left out from the leading output. Throws if the domain does not suit that output.
Box resolveDomain(Call& call, const Argument& leading, const brook::ArgumentInfo* info);

}  // namespace brcc::runtime
