#include "runtime/device/engines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "core/system/library.h"
#include "core/system/system.h"
#include "runtime/device/exit.h"
#include "runtime/device/fallback.h"
#include "runtime/device/fork.h"
#include "runtime/device/host_device.h"
#include "runtime/device/module.h"
#include "runtime/device/profiled_device.h"

namespace brcc::device {
namespace {

/// Holds the streams of kernels that run as C++.
class SourceDevice final : public HostDevice {
public:
  SourceDevice()
      : HostDevice({.engine = "source",
                    .name = "C++ kernels",
                    .runsShaders = false,
                    .maxWidth = INT_MAX,
                    .maxHeight = INT_MAX}) {}
  std::unique_ptr<Program> load(const lift::Module&, const Label&) override {
    throw Error("BRT_RUNTIME=source does not run IL");
  }
};

/// In the folder `brook` beside the library that this code is linked into; or, from `bin`, in `lib/brook`.
std::filesystem::path moduleOf(std::string_view engine) {
  const std::filesystem::path home = system::ownFile().parent_path();
  const bool isBeside = std::filesystem::is_directory(home / "brook");
  return (isBeside ? home : home.parent_path() / "lib") / "brook" / (std::string(engine) + system::moduleSuffix);
}

decltype(&brookOpenDevices) entryOf(std::string_view engine) {
  try {
    decltype(&brookOpenDevices) entry = nullptr;
    system::Library(moduleOf(engine)).load(entry, "brookOpenDevices");
    return entry;
  } catch (const std::runtime_error& cause) {
    throw Error(fmt::format("the {} engine cannot be loaded: {}", engine, cause.what()));
  }
}

DeviceList openModule(std::string_view engine, bool gpusOnly) {
  DeviceList devices;
  entryOf(engine)(gpusOnly, devices);
  watchForExit();
  ForkDelay::awaitFirst();
  return devices;
}

/// An engine that does not work has none.
DeviceList gpusOf(std::string_view engine) try {
  // That fails sooner than the engine would.
  if (engine == "cuda") system::Library{system::nvidiaDriver};
  return openModule(engine, true);
} catch (const std::runtime_error&) {
  return {};
}

/// What the back ends of Brook+ and of Stanford's Brook were called. Each ran on the best GPU there was.
constexpr std::array oldBackEnds{"cal", "ctm", "gpu", "dx9", "dx10", "ogl", "gles", "arb", "nv30gl"};
constexpr std::array engines{"cpu", "cuda", "opencl", "check", "source"};

/// The name as `Registry` knows it; an unknown one stays as it is.
std::string_view canonicalName(std::string_view name) {
  const auto isNamed = [name](std::string_view known) {
    return std::ranges::equal(name, known, {}, [](unsigned char letter) { return std::tolower(letter); });
  };
  if (std::ranges::any_of(oldBackEnds, isNamed)) return bestEngine;
  const auto engine = std::ranges::find_if(engines, isNamed);
  return engine != engines.end() ? *engine : name;
}

class Registry {
public:
  static Registry& instance() {
    static auto* registry = new Registry;  // Never destroyed: streams with static storage may outlive it.
    return *registry;
  }

  Devices devices(std::string_view engine) {
    const std::lock_guard lock(mutex_);
    const auto [entry, isNew] = engines_.try_emplace(std::string(engine));
    Engine& found = entry->second;
    try {
      if (isNew) found.devices = open(engine);
    } catch (const std::exception& error) {
      found.failure = error.what();
    }
    if (found.devices.empty()) throw Error(found.failure);
    return found.devices;
  }

private:
  struct Engine {
    std::vector<Device*> devices;
    std::string failure = "the engine has no devices";
  };

  std::vector<Device*> open(std::string_view engine) {
    if (engine == bestEngine) return openBest();
    if (engine == "source") return {keep(std::make_unique<ProfiledDevice>(std::make_unique<SourceDevice>()))};
    if (std::ranges::count(engines, engine) != 0) return adopt<ProfiledDevice>(openModule(engine, false));
    throw Error(fmt::format("there is no engine '{}'; choose cal, cpu, cuda, opencl, check or source", engine));
  }

  std::vector<Device*> openBest() {
    DeviceList gpus = gpusOf("cuda");
    std::multiset<std::string> names;
    for (const std::unique_ptr<Device>& gpu : gpus) names.insert(gpu->info().name);
    for (std::unique_ptr<Device>& gpu : gpusOf("opencl"))
      if (!names.extract(gpu->info().name)) gpus.push_back(std::move(gpu));
    if (!gpus.empty()) return adopt<DeviceWithFallback>(std::move(gpus));
    const Devices processors = std::filesystem::exists(moduleOf("cpu")) ? devices("cpu") : standInsForCpu();
    return {processors.begin(), processors.end()};
  }

  Devices standInsForCpu() {
    try {
      return devices("opencl");
    } catch (const Error&) {
      const Devices interpreters = devices("check");
      std::fputs("brook: there is no cpu engine and no OpenCL device, so kernels run slowly, on check\n", stderr);
      return interpreters;
    }
  }

  template <class Wrapper>
  std::vector<Device*> adopt(DeviceList opened) {
    std::vector<Device*> adopted;
    for (std::unique_ptr<Device>& device : opened)
      adopted.push_back(keep(std::make_unique<Wrapper>(std::move(device))));
    return adopted;
  }

  Device* keep(std::unique_ptr<Device> device) { return owned_.emplace_back(std::move(device)).get(); }

  std::recursive_mutex mutex_;
  std::map<std::string, Engine> engines_;
  DeviceList owned_;
};

std::string_view variable(const char* name, std::string_view fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

}  // namespace

Devices devicesOf(std::string_view engine) {
  const EngineCall call;
  const ForkDelay delay;
  return Registry::instance().devices(canonicalName(engine));
}

std::string_view selectedEngine(std::string_view wish) {
  const std::string_view wished = canonicalName(wish);
  return !wish.empty() && wished != bestEngine ? wished : canonicalName(variable("BRT_RUNTIME", bestEngine));
}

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
