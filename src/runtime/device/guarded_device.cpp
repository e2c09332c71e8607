#include "runtime/device/guarded_device.h"

#include "runtime/device/exit.h"

namespace brcc::device {
namespace {

auto guarded(auto action) {
  const EngineCall call;
  return action();
}

Ticket queued(Device& device, auto submit) {
  const EngineCall call;
  const Ticket ticket = submit();
  if (ticket != 0) finishBeforeExit(device, ticket);
  return ticket;
}

class GuardedProgram final : public Program {
public:
  GuardedProgram(Device& device, std::unique_ptr<Program> program) : device_(device), program_(std::move(program)) {}

  Ticket launch(const Launch& launch) override {
    return queued(device_, [&] { return program_->launch(launch); });
  }
  bool prepare(const Launch& launch, Effort effort) override {
    return guarded([&] { return program_->prepare(launch, effort); });
  }

private:
  Device& device_;
  std::unique_ptr<Program> program_;
};

}  // namespace

std::unique_ptr<Buffer> GuardedDevice::allocate(std::size_t bytes) {
  return guarded([&] { return device_->allocate(bytes); });
}

std::unique_ptr<Buffer> GuardedDevice::allocateScratch(std::size_t bytes) {
  return guarded([&] { return device_->allocateScratch(bytes); });
}

std::unique_ptr<Buffer> GuardedDevice::allocateResult(std::size_t bytes) {
  return guarded([&] { return device_->allocateResult(bytes); });
}

std::unique_ptr<Buffer> GuardedDevice::wrap(std::span<std::byte> memory) {
  return guarded([&] { return device_->wrap(memory); });
}

std::unique_ptr<Buffer> GuardedDevice::wrapDeviceMemory(std::span<std::byte> memory) {
  return guarded([&] { return device_->wrapDeviceMemory(memory); });
}

std::unique_ptr<Program> GuardedDevice::load(const lift::Module& module, const Label& label) {
  return guarded([&] { return std::make_unique<GuardedProgram>(*device_, device_->load(module, label)); });
}

Ticket GuardedDevice::upload(const void* source, Buffer& target, const Transfer& transfer) {
  return queued(*device_, [&] { return device_->upload(source, target, transfer); });
}

Ticket GuardedDevice::download(Buffer& source, void* target, const Transfer& transfer) {
  return queued(*device_, [&] { return device_->download(source, target, transfer); });
}

Ticket GuardedDevice::copy(Buffer& source, Buffer& target, const Transfer& transfer) {
  return queued(*device_, [&] { return device_->copy(source, target, transfer); });
}

void GuardedDevice::runTasks(std::uint32_t count, const std::function<void(std::uint32_t)>& task) {
  const EngineCall whole;
  device_->runTasks(count, [&](std::uint32_t number) {
    const EngineCall part(EngineCall::PartOfAnother{});
    task(number);
  });
}

bool GuardedDevice::isFinished(Ticket ticket) {
  return guarded([&] { return device_->isFinished(ticket); });
}

void GuardedDevice::wait(Ticket ticket) {
  guarded([&] { device_->wait(ticket); });
}

void* GuardedDevice::cudaStream() {
  return guarded([&] { return device_->cudaStream(); });
}

void GuardedDevice::waitForOtherLibraries() {
  guarded([&] { device_->waitForOtherLibraries(); });
}

}  // namespace brcc::device
