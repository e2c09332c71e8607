// A device that computes nothing, and notes what it is asked to do.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "runtime/device/device.h"

namespace brcc::test {

class RecordingDevice final : public device::Device {
public:
  static device::DeviceInfo gpu() { return {.engine = "recording", .isGpu = true, .parallelThreads = 100'000}; }
  static device::DeviceInfo cpu(std::size_t coreCacheBytes) {
    return {
        .engine = "recording", .cores = 2, .coreCacheBytes = coreCacheBytes, .sharedCacheBytes = 32 * coreCacheBytes};
  }

  explicit RecordingDevice(device::DeviceInfo info) : info_(std::move(info)) {}

  const device::DeviceInfo& info() const override { return info_; }

  std::unique_ptr<device::Buffer> allocate(std::size_t bytes) override {
    if (bytesInUse + bytes > capacity) throw device::Error("out of memory");
    return std::make_unique<Buffer>(*this, bytes);
  }
  std::unique_ptr<device::Program> load(const lift::Module&, const device::Label& label) override {
    return std::make_unique<Program>(*this, label.name);
  }
  device::Ticket upload(const void*, device::Buffer&, const device::Transfer&) override { return 0; }
  device::Ticket download(device::Buffer&, void*, const device::Transfer&) override { return 0; }
  device::Ticket copy(device::Buffer&, device::Buffer&, const device::Transfer&) override { return 0; }
  bool isFinished(device::Ticket) override { return true; }
  void wait(device::Ticket) override {}

  std::map<std::string, int> launches;
  std::function<void(const std::string& name)> onLaunch = [](const std::string&) {};
  std::function<void()> onPrepare = [] {};
  std::size_t capacity = ~std::size_t{0}, bytesInUse = 0, mostBytes = 0;

private:
  class Buffer final : public device::Buffer {
  public:
    Buffer(RecordingDevice& device, std::size_t bytes) : device_(device), bytes_(bytes) {
      device.mostBytes = std::max(device.mostBytes, device.bytesInUse += bytes);
    }
    ~Buffer() override { device_.bytesInUse -= bytes_; }
    std::size_t size() const override { return bytes_; }
    std::byte* hostData() override { return nullptr; }

  private:
    RecordingDevice& device_;
    std::size_t bytes_;
  };

  class Program final : public device::Program {
  public:
    Program(RecordingDevice& device, std::string name) : device_(device), name_(std::move(name)) {}
    /// The cache has nothing.
    bool prepare(const device::Launch&, device::Effort effort) override {
      if (effort == device::Effort::Compile) device_.onPrepare();
      return effort == device::Effort::Compile;
    }
    device::Ticket launch(const device::Launch&) override {
      device_.onLaunch(name_);
      const std::scoped_lock lock(device_.counting_);
      ++device_.launches[name_];
      return 0;
    }

  private:
    RecordingDevice& device_;
    std::string name_;
  };

  device::DeviceInfo info_;
  std::mutex counting_;
};

}  // namespace brcc::test
