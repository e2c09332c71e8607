#include "runtime/engines/cuda/api.h"

#include <fmt/format.h>

#include "runtime/device/device.h"

namespace brcc::cuda {

Api::Api(const system::Library& driver) {
#define BRCC_CUDA_LOAD(name, symbol, ...) driver.load(name, #symbol);
  BRCC_CUDA_FUNCTIONS(BRCC_CUDA_LOAD)
#undef BRCC_CUDA_LOAD
  if (int version = 0; driverVersion(&version) != Status::Success || version < driverWithEarlyStarts) return;
  driver.load(launchWith, "cuLaunchKernelEx");
  driver.load(addEdges, "cuGraphAddDependencies_v2");
}

const Api& api() {
  static const Api loaded = [] {
    try {
      return Api(system::Library(system::nvidiaDriver));
    } catch (const std::runtime_error& cause) {
      throw device::Error(
          fmt::format("the cuda engine needs NVIDIA's driver for CUDA 11.4 or later: {}", cause.what()));
    }
  }();
  return loaded;
}

void check(Status status, std::string_view action) {
  if (status == Status::Success) return;
  const char* cause = nullptr;
  api().describeError(status, &cause);
  const std::string message = fmt::format("cannot {}: {} (CUDA error {})", action,
                                          cause != nullptr ? cause : "the driver refused", static_cast<int>(status));
  if (status == Status::LaunchOutOfResources) throw device::Unsupported(message);
  throw device::Error(message);
}

}  // namespace brcc::cuda
