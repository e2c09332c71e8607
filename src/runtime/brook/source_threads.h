#pragma once

#include "brook/source/Launch.h"
#include "runtime/brook/domain.h"

namespace brcc::runtime {

/// Runs the domain on the calling thread, so that a debugger steps through one Brook thread after another.
void runThreads(const brook::source::Entry& entry, const brook::source::Argument* arguments, const Domain& domain,
                const Extent& factor);

}  // namespace brcc::runtime
