#include "runtime/fusion/fusion.h"

#include "runtime/fusion/fusing_program.h"

namespace brcc::fusion {
namespace {

using device::Buffer;
using device::Ticket;
using device::Transfer;

Use useOf(const Buffer& target, const Transfer& transfer) {
  return transfer.rowBytes * transfer.rows == target.size() ? Use::Overwrite : Use::Change;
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
  std::unique_ptr<Buffer> wrap(std::span<std::byte> memory) override { return device_.wrap(memory); }
  std::unique_ptr<device::Program> load(std::string_view il, const device::Label& label) override {
    return loadProgram(context_, il, label);
  }

  Ticket upload(const void* source, Buffer& target, const Transfer& transfer) override {
    const Gate::Pass pass(context_.gate);
    return device_.upload(source, memoryOf(target, useOf(target, transfer), context_, pass), transfer);
  }
  Ticket download(Buffer& source, void* target, const Transfer& transfer) override {
    const Gate::Pass pass(context_.gate);
    const Ticket ticket = device_.download(memoryOf(source, Use::Read, context_, pass), target, transfer);
    if (StreamBuffer* stream = StreamBuffer::from(&source)) device::raiseTo(stream->contents->download, ticket);
    return ticket;
  }
  Ticket copy(Buffer& source, Buffer& target, const Transfer& transfer) override {
    const Gate::Pass pass(context_.gate);
    Buffer& from = memoryOf(source, Use::Read, context_, pass);
    throwIfFailed(&source);
    const Use use = &source == &target ? Use::Change : useOf(target, transfer);
    return device_.copy(from, memoryOf(target, use, context_, pass), transfer);
  }

  Ticket startDeferredWork() override {
    const Gate::Pass pass(context_.gate);
    if (context_.window.hasPending()) context_.window.tryToRunPending();
    return context_.window.lastTicket();
  }
  bool isFinished(Ticket ticket) override { return device_.isFinished(ticket); }
  void wait(Ticket ticket) override { device_.wait(ticket); }

private:
  std::unique_ptr<Buffer> retrying(auto allocate) {
    try {
      return allocate();
    } catch (const device::Error&) {
      const Gate::Pass pass(context_.gate);
      if (pass.isExclusive()) context_.window.settle();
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
