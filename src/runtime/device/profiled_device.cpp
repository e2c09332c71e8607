#include "runtime/device/profiled_device.h"

#include "runtime/device/guarded_device.h"
#include "runtime/device/profile.h"

namespace brcc::device {
namespace {

using profile::Activity;

/// When this thread last finished compiling. A launch that compiles is timed from then on.
thread_local Clock::time_point lastCompiled;

class KernelObserver final : public Observer {
public:
  explicit KernelObserver(std::string name) : name_(std::move(name)) {}

  void compiled(Clock::time_point start) override {
    profile::record(Activity::Compilation, name_, start);
    lastCompiled = Clock::now();
  }
  void tookSlowPath(std::string_view reason) override { profile::recordSlowPath(name_, reason); }

private:
  std::string name_;
};

/// Nothing says how much of a gather or scatter is touched, so they count whole. An input of the outputs' size is taken
/// to be read where they are written.
std::uint64_t bytesOf(const Launch& launch) {
  const auto bytesIn = [&](const View& view) -> std::uint64_t {
    if (view.buffer == nullptr) return 0;
    const bool isInStep = !launch.outputs.empty() && view.size == launch.outputs[0].size;
    const std::uint64_t distinct =
        std::min<std::uint64_t>(countOf(view.size), Span(view.size, view.strides).length()) - view.missing;
    return (isInStep ? std::min<std::uint64_t>(distinct, countOf(launch.threads.size)) : distinct) *
           view.format.bytes();
  };
  std::uint64_t bytes = bytesIn(launch.global);
  for (const std::span<const View> views : {launch.inputs, launch.uavs, launch.outputs})
    for (const View& view : views) bytes += bytesIn(view);
  return bytes;
}

class ProfiledProgram final : public Program {
public:
  ProfiledProgram(Device& device, std::unique_ptr<Program> program, Label label)
      : device_(device), program_(std::move(program)), label_(std::move(label)) {}

  bool prepare(const Launch& launch, Effort effort) override { return program_->prepare(launch, effort); }

  Ticket launch(const Launch& launch) override {
    std::optional<profile::Call> call;
    if (!label_.isPartOfCall) call.emplace(label_.name);
    const Clock::time_point start = Clock::now();
    const Ticket ticket = program_->launch(launch);
    device_.wait(ticket);
    profile::record(Activity::Launch, label_.name, std::max(start, lastCompiled), bytesOf(launch));
    return ticket;
  }

private:
  Device& device_;
  std::unique_ptr<Program> program_;
  Label label_;
};

class ProfiledDevice final : public GuardedDevice {
public:
  using GuardedDevice::GuardedDevice;

  std::unique_ptr<Program> load(const lift::Module& module, const Label& label) override {
    const Label observed{label.name, label.isPartOfCall, std::make_shared<KernelObserver>(label.name)};
    const Clock::time_point start = Clock::now();
    std::unique_ptr<Program> program = GuardedDevice::load(module, observed);
    observed.compiled(start);
    return std::make_unique<ProfiledProgram>(*this, std::move(program), label);
  }

  Ticket upload(const void* source, Buffer& target, const Transfer& transfer) override {
    return timed("host to device", transfer, [&] { return GuardedDevice::upload(source, target, transfer); });
  }
  Ticket download(Buffer& source, void* target, const Transfer& transfer) override {
    return timed("device to host", transfer, [&] { return GuardedDevice::download(source, target, transfer); });
  }
  Ticket copy(Buffer& source, Buffer& target, const Transfer& transfer) override {
    return timed("on the device", transfer, [&] { return GuardedDevice::copy(source, target, transfer); });
  }

private:
  Ticket timed(std::string_view kind, const Transfer& transfer, auto submit) {
    const Clock::time_point start = Clock::now();
    const Ticket ticket = submit();
    wait(ticket);
    profile::record(Activity::Transfer, kind, start, transfer.rowBytes * transfer.rows);
    return ticket;
  }
};

}  // namespace

std::unique_ptr<Device> profiled(std::unique_ptr<Device> device) {
  return std::make_unique<ProfiledDevice>(std::move(device));
}

}  // namespace brcc::device
