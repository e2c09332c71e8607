// An engine's device as the APIs get it: safe to be using when the program exits.
#pragma once

#include "runtime/device/device.h"

namespace brcc::device {

/// Passes each call on inside an `EngineCall`.
class GuardedDevice : public Device {
public:
  explicit GuardedDevice(std::unique_ptr<Device> device) : device_(std::move(device)) {}

  const DeviceInfo& info() const override { return device_->info(); }
  std::unique_ptr<Buffer> allocate(std::size_t bytes) override;
  std::unique_ptr<Buffer> allocateScratch(std::size_t bytes) override;
  std::unique_ptr<Buffer> allocateResult(std::size_t bytes) override;
  std::unique_ptr<Buffer> wrap(std::span<std::byte> memory) override;
  std::unique_ptr<Buffer> wrapDeviceMemory(std::span<std::byte> memory) override;
  std::unique_ptr<Program> load(const lift::Module& module, const Label& label) override;
  Ticket upload(const void* source, Buffer& target, const Transfer& transfer) override;
  Ticket download(Buffer& source, void* target, const Transfer& transfer) override;
  Ticket copy(Buffer& source, Buffer& target, const Transfer& transfer) override;
  void runTasks(std::uint32_t count, const std::function<void(std::uint32_t)>& task) override;
  bool isFinished(Ticket ticket) override;
  void wait(Ticket ticket) override;
  void* cudaStream() override;
  void waitForOtherLibraries() override;
  void setInterrupted(bool isInterrupted) override { device_->setInterrupted(isInterrupted); }
  std::optional<std::uint64_t> instructionsExecuted() const override { return device_->instructionsExecuted(); }

private:
  std::unique_ptr<Device> device_;
};

}  // namespace brcc::device
