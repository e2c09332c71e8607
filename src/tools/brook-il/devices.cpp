#include <fmt/format.h>

#include "runtime/device/engines.h"
#include "tools/brook-il/commands.h"

namespace brcc::tool {

int listDevices(Arguments arguments) {
  if (!arguments.empty()) throw std::runtime_error("devices takes no arguments");
  for (const char* engine : {"cuda", "opencl", "cpu", "check"}) {
    try {
      unsigned adapter = 0;
      for (const device::Device* device : device::devicesOf(engine)) {
        const device::DeviceInfo& info = device->info();
        fmt::print("{} {}: {} ({}{} MiB, {})\n", engine, adapter++, info.name, info.isGpu ? "GPU, " : "",
                   info.memoryBytes >> 20, info.hasDoubles ? "doubles" : "no doubles");
      }
    } catch (const device::Error& error) {
      fmt::print("{}: none ({})\n", engine, error.what());
    }
  }
  return 0;
}

}  // namespace brcc::tool
