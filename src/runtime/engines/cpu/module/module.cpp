#include "runtime/device/module.h"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>

#include "runtime/engines/cpu/cpu_device.h"

namespace {

unsigned chosenThreads() {
  const char* variable = std::getenv("BRT_CPU_THREADS");
  const std::string_view text = variable != nullptr ? variable : "";
  unsigned threads = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), threads);
  if (!text.empty() && (error != std::errc() || end != text.end())) {
    throw brcc::device::Error(fmt::format("BRT_CPU_THREADS is '{}', which is not a number of threads", text));
  }
  return threads;
}

}  // namespace

void brookOpenDevices(bool gpusOnly, brcc::device::DeviceList& devices) {
  using namespace brcc;
  if (!gpusOnly)
    devices.push_back(cpu::openDevice(cpu::chosenTarget(), chosenThreads(), cache::DiskCache::forEngine("cpu")));
}
