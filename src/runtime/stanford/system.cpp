#include "runtime/stanford/system.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "brook/stanford/System.h"
#include "runtime/brook/devices.h"
#include "runtime/device/engines.h"
#include "runtime/stanford/failures.h"

namespace brcc::stanford {
namespace {

struct LastWork {
  device::Device* device = nullptr;
  device::Ticket ticket = 0;
};

thread_local LastWork lastWork;

BaseDevice* choose(const char* name) {
  // A device's number may follow the name; BRT_ADAPTER takes its place.
  const std::string_view text = name != nullptr ? name : "";
  BaseDevice* chosen = nullptr;
  attempt("initialize", [&] { chosen = &runtime::useEngine(text.substr(0, text.find(':'))); });
  return chosen;
}

brook::Runtime* asRuntime(BaseDevice* device) { return reinterpret_cast<brook::Runtime*>(device); }

bool hasGpu() {
  try {
    return device::selectedDevice().info().isGpu;
  } catch (const device::Error&) {
    return false;
  }
}

}  // namespace

void noteWork(const runtime::Storage& storage) {
  if (lastWork.device != &storage.device()) brook::finish();
  lastWork = {&storage.device(), std::max(lastWork.ticket, storage.lastTicket())};
}

}  // namespace brcc::stanford

namespace brook {

using namespace brcc::stanford;

Runtime* initialize(const char* name, void*) { return asRuntime(choose(name)); }

Runtime* initialize(const char* name, void*, char** description, int* threads) {
  BaseDevice* chosen = choose(name);
  const brcc::device::DeviceInfo* info = chosen != nullptr ? &chosen->device.info() : nullptr;
  if (description != nullptr) *description = const_cast<char*>(info != nullptr ? info->name.c_str() : "no device");
  if (threads != nullptr) *threads = info != nullptr ? static_cast<int>(info->parallelThreads) : 0;
  return asRuntime(chosen);
}

void finalize() {
  finish();
  useDevices(nullptr, 0);
}

void finish() {
  const LastWork work = std::exchange(lastWork, {});
  if (work.device != nullptr) work.device->wait(std::max(work.ticket, work.device->startDeferredWork()));
}

const char** runtimeTargets() {
  static std::array<const char*, 3> names{"cpu", hasGpu() ? "cal" : nullptr, nullptr};
  return names.data();
}

int64 microseconds() {
  using namespace std::chrono;
  return duration_cast<std::chrono::microseconds>(steady_clock::now().time_since_epoch()).count();
}

}  // namespace brook

const char** brruntimes() { return brook::runtimeTargets(); }

void brsetruntime(const char* name) { brook::initialize(name); }

brint64 brmicroseconds() { return brook::microseconds(); }
