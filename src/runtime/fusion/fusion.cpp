#include "runtime/fusion/fusion.h"

#include "runtime/fusion/fusing_program.h"

namespace brcc::fusion {
namespace {

using device::Buffer;
using device::Ticket;
using device::Transfer;

Use useOf(const Buffer& target, const Transfer& transfer) {
  return transfer.bytes() == target.size() ? Use::Overwrite : Use::Change;
}

class FusingDevice final : public device::Device {
public:
  FusingDevice(device::Device& device, Mode mode) : device_(device), info_(device.info()), context_(device, mode) {}

  const device::DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
    return retrying([&] { return std::make_unique<StreamBuffer>(context_, bytes); });
  }
  std::unique_ptr<Buffer> allocateScratch(std::size_t bytes) override {
    return retrying([&] { return device_.allocateScratch(bytes); });
  }
  std::unique_ptr<Buffer> allocateResult(std::size_t bytes) override {
    return retrying([&] { return device_.allocateResult(bytes); });
  }
  std::unique_ptr<Buffer> wrap(std::span<std::byte> memory) override { return device_.wrap(memory); }
  std::unique_ptr<Buffer> wrapDeviceMemory(std::span<std::byte> memory) override {
    return device_.wrapDeviceMemory(memory);
  }
  std::unique_ptr<device::Program> load(const lift::Module& module, const device::Label& label) override {
    return loadProgram(context_, module, label);
  }

  Ticket upload(const void* source, Buffer& target, const Transfer& transfer) override {
    Gate::Pass pass(context_.gate);
    Buffer& to = memoryOf(target, useOf(target, transfer), pass);
    pass.unlock();
    return device_.upload(source, to, transfer);
  }
  Ticket download(Buffer& source, void* target, const Transfer& transfer) override {
    Gate::Pass pass(context_.gate);
    Buffer& from = memoryOf(source, Use::Read, pass);
    pass.unlock();
    const Ticket ticket = device_.download(from, target, transfer);
    if (const Stream* stream = StreamBuffer::from(&source)) device::raiseTo(stream->contents->download, ticket);
    return ticket;
  }
  Ticket copy(Buffer& source, Buffer& target, const Transfer& transfer) override {
    Gate::Pass pass(context_.gate);
    Buffer& from = memoryOf(source, Use::Read, pass);
    throwIfFailed(&source);
    Buffer& to = memoryOf(target, &source == &target ? Use::Change : useOf(target, transfer), pass);
    pass.unlock();
    return device_.copy(from, to, transfer);
  }

  /// No stream's memory moves meanwhile, so the tasks may work on `hostData`.
  void runTasks(std::uint32_t count, const std::function<void(std::uint32_t)>& task) override {
    const Gate::Pin pin(context_.gate);
    Device::runTasks(count, task);
  }

  Ticket startDeferredWork() override try {
    Gate::Pass pass(context_.gate);
    Window& window = pass.lock();
    if (window.hasPending()) window.tryToRunPending();
    return window.lastTicket();
  } catch (const device::Error&) {
    return 0;  // The streams that wait report it as damage.
  }
  bool isFinished(Ticket ticket) override { return device_.isFinished(ticket); }
  void wait(Ticket ticket) override { device_.wait(ticket); }
  void* cudaStream() override { return device_.cudaStream(); }
  void waitForOtherLibraries() override { device_.waitForOtherLibraries(); }

private:
  std::unique_ptr<Buffer> retrying(auto allocate) {
    try {
      return allocate();
    } catch (const device::Error&) {
      Gate::Pass pass(context_.gate);
      pass.lock().settle();
      context_.pool.freeSpares();
    }
    return allocate();
  }

  device::Device& device_;
  const device::DeviceInfo& info_;
  Context context_;
};

}  // namespace

std::unique_ptr<device::Device> fusing(device::Device& device, Mode mode) {
  return std::make_unique<FusingDevice>(device, mode);
}

}  // namespace brcc::fusion
