#include "runtime/device/profiled_device.h"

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

/// Nothing says how much of a gather or scatter is touched, so they count whole. An input that is as wide as the launch
/// is taken to be read in its rows.
std::uint64_t bytesOf(const Launch& launch) {
  const auto whole = [](const View& view) {
    const std::uint64_t rows = view.pitch != 0 ? view.height : 1;
    return view.buffer != nullptr ? (rows * view.width - view.missing) * view.format.bytes() : 0;
  };
  std::uint64_t bytes = whole(launch.global);
  for (View view : launch.inputs) {
    if (view.width == launch.pixels.width && launch.foldedInputs == 0 && view.missing == 0)
      view.height = std::min(view.height, launch.pixels.height);
    bytes += whole(view);
  }
  for (const View& view : launch.uavs) bytes += whole(view);
  for (const View& view : launch.outputs)
    if (view.buffer != nullptr)
      bytes += std::uint64_t{launch.pixels.width} * launch.pixels.height * view.format.bytes();
  return bytes;
}

class ProfiledProgram final : public Program {
public:
  ProfiledProgram(Device& device, std::unique_ptr<Program> program, Label label)
      : device_(device), program_(std::move(program)), label_(std::move(label)) {}

  void prepare(const Launch& launch) override { program_->prepare(launch); }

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

class ProfiledDevice final : public Device {
public:
  explicit ProfiledDevice(std::unique_ptr<Device> device) : device_(std::move(device)) {}

  const DeviceInfo& info() const override { return device_->info(); }
  std::unique_ptr<Buffer> allocate(std::size_t bytes) override { return device_->allocate(bytes); }
  std::unique_ptr<Buffer> allocateScratch(std::size_t bytes) override { return device_->allocateScratch(bytes); }
  std::unique_ptr<Buffer> wrap(std::span<std::byte> memory) override { return device_->wrap(memory); }

  std::unique_ptr<Program> load(const lift::Module& module, const Label& label) override {
    const Label observed{label.name, label.isPartOfCall, std::make_shared<KernelObserver>(label.name)};
    const Clock::time_point start = Clock::now();
    std::unique_ptr<Program> program = device_->load(module, observed);
    observed.compiled(start);
    return std::make_unique<ProfiledProgram>(*device_, std::move(program), label);
  }

  Ticket upload(const void* source, Buffer& target, const Transfer& transfer) override {
    return timed("host to device", transfer, [&] { return device_->upload(source, target, transfer); });
  }
  Ticket download(Buffer& source, void* target, const Transfer& transfer) override {
    return timed("device to host", transfer, [&] { return device_->download(source, target, transfer); });
  }
  Ticket copy(Buffer& source, Buffer& target, const Transfer& transfer) override {
    return timed("on the device", transfer, [&] { return device_->copy(source, target, transfer); });
  }

  void runTasks(std::uint32_t count, const std::function<void(std::uint32_t)>& task) override {
    device_->runTasks(count, task);
  }

  bool isFinished(Ticket ticket) override { return device_->isFinished(ticket); }
  void wait(Ticket ticket) override { device_->wait(ticket); }
  std::optional<std::uint64_t> instructionsExecuted() const override { return device_->instructionsExecuted(); }

private:
  Ticket timed(std::string_view kind, const Transfer& transfer, auto submit) {
    const Clock::time_point start = Clock::now();
    const Ticket ticket = submit();
    device_->wait(ticket);
    profile::record(Activity::Transfer, kind, start, transfer.rowBytes * transfer.rows);
    return ticket;
  }

  std::unique_ptr<Device> device_;
};

}  // namespace

std::unique_ptr<Device> profiled(std::unique_ptr<Device> device) {
  return std::make_unique<ProfiledDevice>(std::move(device));
}

}  // namespace brcc::device
