#include "runtime/brook/devices.h"

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/brook/settings.h"
#include "runtime/device/engines.h"
#include "runtime/device/fork.h"

namespace brcc::runtime {
namespace {

device::Devices devicesOrNone(std::string_view engine) {
  try {
    return device::devicesOf(engine);
  } catch (const device::Error&) {
    return {};
  }
}

std::atomic<device::Device*> processor = nullptr;

/// Its users hold a `ForkDelay`.
class Catalogue {
public:
  static Catalogue& instance() {
    static auto* catalogue = new Catalogue;
    return *catalogue;
  }

  BaseDevice& entry(device::Device& device, bool isCpu) {
    const std::lock_guard lock(mutex_);
    if (device.info().cores != 0) processor = &device;
    return entries_.try_emplace({&device, isCpu}, withFusion(device), isCpu ? "cpu" : "cal").first->second;
  }

  std::vector<brook::Device>& list(const std::string& type) {
    const std::lock_guard lock(mutex_);
    const auto [found, isNew] = lists_.try_emplace(type);
    if (isNew) fill(found->second, type);
    return found->second;
  }

  std::vector<device::Device*> used() {
    const std::lock_guard lock(mutex_);
    std::vector<device::Device*> devices;
    devices.reserve(entries_.size());
    for (const auto& entry : entries_) devices.push_back(&entry.second.device);
    return devices;
  }

private:
  /// `check` and `source` run calls one by one.
  device::Device& withFusion(device::Device& device) {
    const std::optional<fusion::Mode> mode = settings::fusionMode();
    if (!mode || !device.info().runsGeneralShaders()) return device;
    std::unique_ptr<device::Device>& fusing = fusing_[&device];
    if (!fusing) fusing = fusion::fusing(device, *mode);
    return *fusing;
  }

  void fill(std::vector<brook::Device>& list, std::string_view type) {
    const std::string_view engine = type == "cal" || type == "all" ? device::selectedEngine() : type;
    for (device::Device* device : devicesOrNone(engine)) list.push_back(entry(*device, type == "cpu").handle);
    if (type != "all") return;
    if (engine == device::bestEngine)
      for (device::Device* device : devicesOrNone("opencl"))
        if (!device->info().isGpu) list.push_back(entry(*device, false).handle);
    fill(list, "cpu");
  }

  std::recursive_mutex mutex_;
  std::map<std::pair<device::Device*, bool>, BaseDevice> entries_;
  std::map<device::Device*, std::unique_ptr<device::Device>> fusing_;
  std::map<std::string, std::vector<brook::Device>> lists_;
};

thread_local BaseDevice* chosen = nullptr;

}  // namespace

BaseDevice& currentDevice() { return chosen != nullptr ? *chosen : useEngine({}); }

BaseDevice& useEngine(std::string_view wish) {
  const device::ForkDelay delay;
  const std::string_view engine = device::selectedEngine(wish);
  // BRT_ADAPTER numbers GPUs, which a program that asks for the CPU does not mean.
  device::Device& device =
      !wish.empty() && engine == "cpu" ? *device::devicesOf(engine).front() : device::selectedDevice(engine);
  chosen = &Catalogue::instance().entry(device, engine == "cpu");
  return *chosen;
}

void startDeferredWork() {
  const device::ForkDelay delay;
  for (device::Device* device : Catalogue::instance().used()) device->startDeferredWork();
}

device::Device* openedProcessor() { return processor; }

}  // namespace brcc::runtime

namespace brook {

using namespace brcc;
using namespace brcc::runtime;

const char* Device::getType() const { return device_ != nullptr ? device_->type : ""; }

const char* Device::getBindings() const { return ""; }

Device* getDevices(const char* type, unsigned int* count) {
  const brcc::device::ForkDelay delay;
  std::vector<Device>& list = Catalogue::instance().list(type != nullptr ? type : "");
  if (count != nullptr) *count = list.size();
  return list.empty() ? nullptr : list.data();
}

Device* useDevices(Device* devices, unsigned int count, unsigned int* oldCount) {
  Device* old = nullptr;
  if (oldCount != nullptr) {
    try {
      old = &currentDevice().handle;
      *oldCount = 1;
    } catch (const brcc::device::Error&) {
      *oldCount = 0;
    }
  }
  chosen = devices != nullptr && count != 0 ? static_cast<BaseDevice*>(*devices) : nullptr;
  return old;
}

}  // namespace brook
