#pragma once

#include "brook/source/Launch.h"
#include "runtime/brook/calls/domain.h"
#include "runtime/brook/calls/kernel_log.h"

namespace brcc::runtime {

struct SourceLaunch {
  const brook::source::Entry& entry;
  const brook::source::Argument* arguments;
  Box domain;
  Extent factor;
  std::optional<Extent> groupBox;
  std::optional<HostLog> log;
};

/// Runs the domain on the calling thread, so that a debugger steps through one Brook thread after another.
void runThreads(const SourceLaunch& launch);

}  // namespace brcc::runtime
