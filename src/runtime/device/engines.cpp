#include "runtime/device/engines.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <charconv>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>

#include "runtime/device/host_device.h"
#include "runtime/device/module.h"

namespace brcc::device {
namespace {

/// Holds the streams of kernels that run as C++.
class SourceDevice final : public HostDevice {
public:
  SourceDevice() : HostDevice({.engine = "source", .name = "C++ kernels", .maxWidth = INT_MAX, .maxHeight = INT_MAX}) {}
  std::unique_ptr<Program> load(std::string_view) override { throw Error("BRT_RUNTIME=source does not run IL"); }
};

/// lib/brook, found from the library in lib or the program in bin that this code is linked into.
std::filesystem::path moduleFolder() {
  Dl_info symbol;
  void* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&moduleFolder), &symbol, &object, RTLD_DL_LINKMAP);
  if (*static_cast<link_map*>(object)->l_name == '\0')
    return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / "brook";
  char origin[PATH_MAX];
  dlinfo(object, RTLD_DI_ORIGIN, origin);
  return std::filesystem::path(origin) / "brook";
}

void openModule(std::string_view engine, bool gpusOnly, DeviceList& devices) {
  const std::filesystem::path path = moduleFolder() / fmt::format("{}.so", engine);
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_NODELETE);
  void* entry = module != nullptr ? dlsym(module, "brookOpenDevices") : nullptr;
  if (entry == nullptr) throw Error(fmt::format("the {} engine cannot be loaded: {}", engine, dlerror()));
  reinterpret_cast<decltype(&brookOpenDevices)>(entry)(gpusOnly, devices);
}

class Registry {
public:
  static Registry& instance() {
    static auto* registry = new Registry;  // Never destroyed: streams with static storage may outlive it.
    return *registry;
  }

  /// "gpu" stands for the GPUs of "opencl", and may have no devices.
  Devices devices(std::string_view engine) {
    const std::lock_guard lock(mutex_);
    const auto [entry, isNew] = engines_.try_emplace(std::string(engine));
    Engine& found = entry->second;
    try {
      if (isNew) open(engine, found);
    } catch (const std::exception& error) {
      found.failure = error.what();
    }
    if (found.devices.empty() && engine != "gpu") throw Error(found.failure);
    return found.devices;
  }

private:
  struct Engine {
    DeviceList owned;
    std::vector<Device*> devices;
    std::string failure = "the engine has no devices";
  };

  void open(std::string_view name, Engine& engine) {
    if (name == "cal") {
      const Devices best = devices(devices("gpu").empty() ? "cpu" : "gpu");
      engine.devices.assign(best.begin(), best.end());
    } else if (name == "gpu") {
      openModule("opencl", true, engine.owned);
    } else if (name == "cpu" || name == "opencl" || name == "check") {
      openModule(name, false, engine.owned);
    } else if (name == "source") {
      engine.owned.push_back(std::make_unique<SourceDevice>());
    } else {
      throw Error(fmt::format("there is no engine '{}'; choose cal, cpu, opencl, check or source", name));
    }
    for (const auto& device : engine.owned) engine.devices.push_back(device.get());
  }

  std::recursive_mutex mutex_;
  std::map<std::string, Engine> engines_;
};

std::string_view variable(const char* name, std::string_view fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

}  // namespace

Devices devicesOf(std::string_view engine) { return Registry::instance().devices(engine); }

std::string_view selectedEngine() { return variable("BRT_RUNTIME", "cal"); }

Device& selectedDevice(std::string_view engine) {
  const std::string_view text = variable("BRT_ADAPTER", "0");
  std::size_t adapter = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), adapter);
  if (error != std::errc() || end != text.data() + text.size())
    throw Error(fmt::format("BRT_ADAPTER is '{}', which is not a device's number", text));
  const Devices devices = devicesOf(engine);
  if (adapter >= devices.size())
    throw Error(
        fmt::format("BRT_ADAPTER is {}, but the last device of '{}' is {}", adapter, engine, devices.size() - 1));
  return *devices[adapter];
}

}  // namespace brcc::device
