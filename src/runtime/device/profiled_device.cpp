#include "runtime/device/profiled_device.h"

#include <cmath>

#include "runtime/device/messages.h"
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
    if (!profile::isOn()) return;
    profile::record(Activity::Compilation, name_, start);
    lastCompiled = Clock::now();
  }
  void tookSlowPath(std::string_view reason) override {
    if (profile::isOn()) profile::recordSlowPath(name_, reason);
  }
  void report(std::string_view line) override { say(Message::Report, line); }
  bool isProfiling() const override { return profile::isOn(); }

private:
  std::string name_;
};

/// Nothing says how much of a gather or scatter is touched, so they count whole. A launch over a part of its outputs,
/// such as a band, is taken to use a like part of each stream.
std::uint64_t bytesOf(const Launch& launch) {
  std::uint64_t bytes = 0;
  for (const std::span<const View> views : {launch.inputs, launch.uavs, launch.outputs, {&launch.global, 1}}) {
    for (const View& view : views) {
      if (view.buffer == nullptr) continue;
      const std::uint64_t distinct =
          std::min<std::uint64_t>(countOf(view.size), Span(view.size, view.strides).length());
      bytes += (distinct - view.missing) * view.format.bytes();
    }
  }
  if (launch.outputs.empty() || launch.outputs[0].buffer == nullptr) return bytes;
  const auto elements = static_cast<double>(countOf(launch.outputs[0].size) - launch.outputs[0].missing);
  return std::llround(static_cast<double>(bytes) *
                      std::min(static_cast<double>(countOf(launch.threads.size)) / std::max(elements, 1.0), 1.0));
}

class ProfiledProgram final : public Program {
public:
  ProfiledProgram(Device& device, std::unique_ptr<Program> program, Label label)
      : device_(device), program_(std::move(program)), label_(std::move(label)) {}

  bool prepare(const Launch& launch, Effort effort) override { return program_->prepare(launch, effort); }

  Ticket launch(const Launch& launch) override {
    if (!profile::isOn()) return program_->launch(launch);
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

Ticket timed(Device& device, std::string_view kind, const Transfer& transfer, auto submit) {
  if (!profile::isOn()) return submit();
  const Clock::time_point start = Clock::now();
  const Ticket ticket = submit();
  device.wait(ticket);
  profile::record(Activity::Transfer, kind, start, transfer.bytes());
  return ticket;
}

}  // namespace

std::unique_ptr<Program> ProfiledDevice::load(const lift::Module& module, const Label& label) {
  const Label observed{label.name, label.isPartOfCall, std::make_shared<KernelObserver>(label.name)};
  const Clock::time_point start = Clock::now();
  std::unique_ptr<Program> program = GuardedDevice::load(module, observed);
  observed.compiled(start);
  return std::make_unique<ProfiledProgram>(*this, std::move(program), label);
}

Ticket ProfiledDevice::upload(const void* source, Buffer& target, const Transfer& transfer) {
  return timed(*this, "host to device", transfer, [&] { return GuardedDevice::upload(source, target, transfer); });
}

Ticket ProfiledDevice::download(Buffer& source, void* target, const Transfer& transfer) {
  return timed(*this, "device to host", transfer, [&] { return GuardedDevice::download(source, target, transfer); });
}

Ticket ProfiledDevice::copy(Buffer& source, Buffer& target, const Transfer& transfer) {
  return timed(*this, "on the device", transfer, [&] { return GuardedDevice::copy(source, target, transfer); });
}

}  // namespace brcc::device
