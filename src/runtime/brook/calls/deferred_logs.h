// Lets a call on a GPU return without waiting to see whether its `printf` has fired.
//
// A kernel whose last call printed nothing is expected to print nothing again. Its log is then a row of a *batch*, a
// stream of several logs, whose counts are cleared together and read together. Each call has a whole log, so none is
// crowded out by another. The logs are printed in the order of their calls: when the batch is full, when the program
// waits for a device, before any other log, and at exit.
#pragma once

#include <functional>

#include "runtime/device/extent.h"

namespace brcc::runtime {

class Call;

/// `run` launches the call's kernel, which has messages, and gives its domain.
void runWithLog(Call& call, const std::function<Box()>& run);

/// Waits for their calls. It takes no lock if there are none.
void printDeferredLogs();

}  // namespace brcc::runtime
