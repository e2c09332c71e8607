#include "runtime/device/fallback.h"

#include <atomic>
#include <cstdio>
#include <map>
#include <vector>

#include "runtime/device/engines.h"
#include "runtime/device/fork.h"
#include "runtime/lift/module.h"

namespace brcc::device {
namespace {

/// Copies a rectangle of a view between two buffers that have it at the same place.
Transfer transferOf(const View& view, const Rectangle& part) {
  const std::size_t elementBytes = view.format.bytes();
  const std::size_t pitch = view.pitch * elementBytes;
  const std::size_t offset = view.byteOffset + part.y * pitch + part.x * elementBytes;
  return {part.width * elementBytes, pitch == 0 ? 1 : part.height, offset, pitch, offset, pitch};
}

/// All of a view, with what lies between its rows if its last row is short.
Transfer transferOf(const View& view) {
  if (view.missing == 0) return transferOf(view, {0, 0, view.width, view.height});
  return {(view.last() + 1) * view.format.bytes(), 1, view.byteOffset, 0, view.byteOffset, 0};
}

Rectangle wholeOf(const View& view) { return {0, 0, view.width, view.height}; }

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

  void sendBack(const View& view, const Rectangle& part) {
    if (view.buffer != nullptr)
      home_.wait(home_.upload(copies_.at(view.buffer)->hostData(), *view.buffer, transferOf(view, part)));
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
  ProgramWithFallback(GuardedDevice& home, const lift::Module& module, const Label& label)
      : home_(home), module_(module), label_(label) {
    try {
      native_ = home.GuardedDevice::load(module, label);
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
    label_.tookSlowPath("the GPU cannot run it, so the CPU does, over copies of its streams");
    launchOnProcessor(launch);
    return 0;
  }

  /// What only the CPU could run is not worth preparing.
  void prepare(const Launch& launch) override {
    if (hasFallenBack_) throw Unsupported("the GPU cannot run it");
    native_->prepare(launch);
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
    for (const View& output : launch.outputs) mirror.sendBack(output, launch.pixels);
    for (const View& uav : launch.uavs) mirror.sendBack(uav, wholeOf(uav));
    mirror.sendBack(launch.global, wholeOf(launch.global));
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
    : GuardedDevice(std::move(device)), info_(GuardedDevice::info()) {
  info_.hasDoubles = true;
}

std::unique_ptr<Program> DeviceWithFallback::load(const lift::Module& module, const Label& label) {
  return std::make_unique<ProgramWithFallback>(*this, module, label);
}

}  // namespace brcc::device
