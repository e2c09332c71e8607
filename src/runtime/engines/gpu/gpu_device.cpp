#include "runtime/engines/gpu/gpu_device.h"

#include <fmt/format.h>

#include "runtime/engines/gpu/buffer_pool.h"
#include "runtime/engines/gpu/gpu_program.h"
#include "runtime/engines/gpu/staging.h"

namespace brcc::gpu {
namespace {

using device::Ticket;
using device::Transfer;

/// A driver may copy ordinary memory before it returns, which from here on takes longer than waking a thread.
constexpr std::size_t backgroundBytes = 1 << 20;

class GpuDevice final : public device::Device {
public:
  GpuDevice(Capabilities capabilities, DriverOpener open, cache::DiskCache cache)
      : capabilities_(std::move(capabilities)), open_(std::move(open)), cache_(std::move(cache)) {
    capabilities_.info.hasCommandQueue = true;
    capabilities_.info.maxWidth = capabilities_.info.maxHeight = lift::maxExtent;
  }

  const device::DeviceInfo& info() const override { return capabilities_.info; }

  std::unique_ptr<device::Buffer> allocate(std::size_t bytes) override {
    return std::make_unique<DeviceBuffer>(session(), take(bytes, BufferPool::Life::Any), bytes, bytes != 0);
  }

  std::unique_ptr<device::Buffer> allocateScratch(std::size_t bytes) override {
    return std::make_unique<DeviceBuffer>(session(), take(bytes, BufferPool::Life::Short), bytes);
  }

  std::unique_ptr<device::Buffer> allocateResult(std::size_t bytes) override {
    if (!capabilities_.reachesPinnedMemory || bytes > BufferPool::maxResultBytes) return allocateScratch(bytes);
    return std::make_unique<DeviceBuffer>(session(), take(bytes, BufferPool::Life::Result), bytes);
  }

  std::unique_ptr<device::Buffer> wrapDeviceMemory(std::span<std::byte> memory) override {
    Session& opened = session();
    return std::make_unique<DeviceBuffer>(opened, std::make_shared<Allocation>(driver(), memory.data()), memory.size());
  }

  std::unique_ptr<device::Program> load(const lift::Module& module, const device::Label& label) override {
    return loadProgram(session(), module, label);
  }

  Ticket upload(const void* source, device::Buffer& target, const Transfer& transfer) override {
    const auto* from = static_cast<const std::byte*>(source);
    if (transfer.bytes() == target.size()) target.forgetContents();
    const Memory& memory = DeviceBuffer::memoryOf(target);
    return submit(transfer, {memory.get(), Use::Write}, false, [=, this, to = memory->handle()] {
      if (!isStaged(transfer)) return driver().upload(from, to, transfer);
      staging_->upload(from + transfer.sourceOffset, to, transfer.targetOffset, transfer.bytes());
      return SharedEvent();
    });
  }

  Ticket download(device::Buffer& source, void* target, const Transfer& transfer) override {
    auto* to = static_cast<std::byte*>(target);
    const Memory& memory = DeviceBuffer::memoryOf(source);
    if (!transfer.isAsync && !capabilities_.sharesHostMemory && isDense(transfer)) {
      const auto ticket =
          staging_->downloadNow(source, transfer.sourceOffset, to + transfer.targetOffset, transfer.bytes());
      if (ticket) return *ticket;
    }
    // The host's memory cannot be marked as damaged, so the buffer stands for it.
    const bool holdsUpCaller = transfer.isAsync && capabilities_.waitsInDownloads;
    return submit(transfer, {memory.get(), Use::Write}, holdsUpCaller, [=, this, from = memory->handle()] {
      if (!isStaged(transfer)) return driver().download(from, to, transfer);
      staging_->download(from, transfer.sourceOffset, to + transfer.targetOffset, transfer.bytes());
      return SharedEvent();
    });
  }

  Ticket copy(device::Buffer& source, device::Buffer& target, const Transfer& transfer) override {
    if (transfer.bytes() == 0) return 0;
    if (&source == &target) return copyWithin(source, transfer);
    if (transfer.bytes() == target.size()) target.forgetContents();
    const Memory &original = DeviceBuffer::memoryOf(source), &copied = DeviceBuffer::memoryOf(target);
    return session().queue.submit(
        {{original.get(), Use::Read}, {copied.get(), Use::Write}},
        [=, this, from = original->handle(), to = copied->handle()] { return driver().copy(from, to, transfer); });
  }

  bool isFinished(Ticket ticket) override { return ticket == 0 || session_->queue.isFinished(ticket); }
  void wait(Ticket ticket) override {
    if (ticket != 0) session_->queue.wait(ticket);
  }

  void* cudaStream() override { return session().driver->cudaStream(); }
  void waitForOtherLibraries() override { session().driver->waitForOtherLibraries(); }

private:
  Session& session() {
    requireDriver();
    if (!isOpen_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(opening_);
      if (!session_) {
        cache_.tellIfRefused();
        staging_.emplace(session_.emplace(capabilities_, cache_, open_()));
      }
      isOpen_.store(true, std::memory_order_release);
    }
    return *session_;
  }

  Driver& driver() { return *session_->driver; }

  Memory take(std::size_t bytes, BufferPool::Life life) {
    if (bytes > info().maxBufferBytes) {
      throw device::Error(fmt::format("{} bytes are more than the {} that {} allocates at once", bytes,
                                      info().maxBufferBytes, info().name));
    }
    return pool_.take(session(), inWholeVectors(bytes), life);
  }

  bool isStaged(const Transfer& transfer) const {
    return !capabilities_.sharesHostMemory && isDense(transfer) && transfer.bytes() >= 2 * Staging::pieceBytes;
  }

  Ticket submit(const Transfer& transfer, const Use& use, bool holdsUpCaller, Queue::Work work) {
    if (transfer.bytes() == 0) return 0;
    Queue& queue = session().queue;
    return holdsUpCaller || transfer.bytes() >= backgroundBytes ? queue.submitInBackground({&use, 1}, std::move(work))
                                                                : queue.submit({use}, work);
  }

  /// A driver refuses to copy between parts of a buffer that overlap.
  Ticket copyWithin(device::Buffer& buffer, const Transfer& transfer) {
    const std::unique_ptr<device::Buffer> between = allocateScratch(transfer.bytes());
    copy(buffer, *between,
         {transfer.rowBytes, transfer.rows, transfer.sourceOffset, transfer.sourcePitch, 0, transfer.rowBytes});
    return copy(*between, buffer,
                {transfer.rowBytes, transfer.rows, 0, transfer.rowBytes, transfer.targetOffset, transfer.targetPitch});
  }

  Capabilities capabilities_;
  DriverOpener open_;
  cache::DiskCache cache_;
  std::mutex opening_;
  std::atomic<bool> isOpen_ = false;
  std::optional<Session> session_;
  std::optional<Staging> staging_;
  BufferPool pool_;
};

}  // namespace

std::unique_ptr<device::Device> openDevice(Capabilities capabilities, DriverOpener open, cache::DiskCache cache) {
  return std::make_unique<GpuDevice>(std::move(capabilities), std::move(open), std::move(cache));
}

}  // namespace brcc::gpu
