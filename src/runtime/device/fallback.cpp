#include "runtime/device/fallback.h"

#include <atomic>
#include <cstdio>
#include <map>
#include <vector>

#include "runtime/device/engines.h"
#include "runtime/device/fork.h"
#include "runtime/device/profile.h"
#include "runtime/lift/module.h"

namespace brcc::device {
namespace {

/// From the first element of a view to its last, between two buffers that have it at the same place.
Transfer transferOf(const View& view) {
  const std::size_t bytes = view.last() * view.unitBytes() + view.format.bytes();
  return {std::min(bytes, view.buffer->size() - view.byteOffset), 1, view.byteOffset, 0, view.byteOffset, 0};
}

/// The buffers of one launch, repeated on the CPU. Views that share a buffer still do.
class Mirror {
public:
  Mirror(Device& home, Device& processor) : home_(home), processor_(processor) {}

  View fetch(const View& view) {
    if (view.buffer == nullptr) return view;
    std::unique_ptr<Buffer>& copy = copies_[view.buffer];
    if (!copy) copy = processor_.allocate(view.buffer->size());
    home_.wait(home_.download(*view.buffer, copy->hostData(), transferOf(view)));
    if (const std::exception_ptr damage = view.buffer->damage()) std::rethrow_exception(damage);
    View fetched = view;
    fetched.buffer = copy.get();
    return fetched;
  }

  std::vector<View> fetch(std::span<const View> views) {
    std::vector<View> fetched;
    for (const View& view : views) fetched.push_back(fetch(view));
    return fetched;
  }

  /// Only the rows that the box has of it, since other threads may be writing what lies between them.
  void sendBack(const View& view, const Box& box) {
    if (view.buffer == nullptr) return;
    const std::size_t unit = view.unitBytes(), bytes = view.format.bytes();
    const bool hasRows = view.strides[0] * unit == bytes;
    Ticket ticket = 0;
    forEachPosition(box.size, hasRows ? 1 : 0, [&](const Extent& position) {
      const std::size_t at = view.byteOffset + (view.first + offsetOf(sum(box.offset, position), view.strides)) * unit;
      ticket = home_.upload(copies_.at(view.buffer)->hostData(), *view.buffer,
                            {(hasRows ? box.size[0] : 1) * bytes, 1, at, 0, at, 0});
    });
    home_.wait(ticket);
  }

private:
  Device& home_;
  Device& processor_;
  std::map<Buffer*, std::unique_ptr<Buffer>> copies_;
};

void announceOnce(const Unsupported& cause) {
  static std::atomic_flag isAnnounced;
  if (!isAnnounced.test_and_set())
    std::fprintf(stderr, "brook: note: %s; such kernels run on the CPU instead\n", cause.what());
}

class ProgramWithFallback final : public Program {
public:
  ProgramWithFallback(ProfiledDevice& home, const lift::Module& module, const Label& label)
      : home_(home), module_(module), label_(label) {
    try {
      native_ = home.ProfiledDevice::load(module, label);
    } catch (const Unsupported& cause) {
      fallBack(cause);
    }
  }

  Ticket launch(const Launch& launch) override {
    try {
      if (!hasFallenBack_) return native_->launch(launch);
    } catch (const Unsupported& cause) {
      fallBack(cause);
    }
    if (profile::isOn())
      profile::recordSlowPath(label_.name, "the GPU cannot run it, so the CPU does, over copies of its streams");
    launchOnProcessor(launch);
    return 0;
  }

  /// What only the CPU could run is not worth preparing.
  bool prepare(const Launch& launch, Effort effort) override {
    if (hasFallenBack_) throw Unsupported("the GPU cannot run it");
    return native_->prepare(launch, effort);
  }

private:
  void fallBack(const Unsupported& cause) {
    const std::lock_guard lock(loading_);
    if (hasFallenBack_) return;
    try {
      processor_ = devicesOf("cpu").front();
    } catch (const Error&) {
      throw cause;
    }
    onProcessor_ = processor_->load(module_, {label_.name + " (on the CPU)", label_.isPartOfCall});
    hasFallenBack_ = true;
    announceOnce(cause);
  }

  void launchOnProcessor(const Launch& launch) {
    Mirror mirror(home_, *processor_);
    const std::vector<View> inputs = mirror.fetch(launch.inputs), outputs = mirror.fetch(launch.outputs);
    const std::vector<View> uavs = mirror.fetch(launch.uavs);
    Launch mirrored = launch;
    mirrored.inputs = inputs;
    mirrored.outputs = outputs;
    mirrored.uavs = uavs;
    mirrored.global = mirror.fetch(launch.global);
    processor_->wait(onProcessor_->launch(mirrored));
    for (const View& output : launch.outputs) mirror.sendBack(output, launch.threads);
    for (const View& uav : launch.uavs) mirror.sendBack(uav, {{}, uav.size});
    mirror.sendBack(launch.global, {{}, launch.global.size});
  }

  Device& home_;
  lift::Module module_;
  Label label_;
  std::unique_ptr<Program> native_;
  ForkSafeMutex loading_;
  std::atomic<bool> hasFallenBack_ = false;
  Device* processor_ = nullptr;
  std::unique_ptr<Program> onProcessor_;
};

}  // namespace

DeviceWithFallback::DeviceWithFallback(std::unique_ptr<Device> device)
    : ProfiledDevice(std::move(device)), info_(ProfiledDevice::info()) {
  info_.hasDoubles = true;
}

std::unique_ptr<Program> DeviceWithFallback::load(const lift::Module& module, const Label& label) {
  return std::make_unique<ProgramWithFallback>(*this, module, label);
}

}  // namespace brcc::device
