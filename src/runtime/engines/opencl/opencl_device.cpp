#include "runtime/engines/opencl/opencl_device.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "runtime/engines/opencl/buffer_pool.h"
#include "runtime/engines/opencl/narrow_copies.h"
#include "runtime/engines/opencl/opencl_program.h"
#include "runtime/engines/opencl/staging.h"

namespace brcc::opencl {
namespace {

using device::Ticket;
using device::Transfer;

/// A driver may copy ordinary memory before it returns, which from here on takes longer than waking a thread.
constexpr std::size_t backgroundBytes = 1 << 20;

/// One side of a transfer, as the rectangular copies take it.
struct Side {
  Side(std::size_t offset, std::size_t pitch) : origin{offset % pitch, offset / pitch, 0}, pitch(pitch) {}

  std::array<std::size_t, 3> origin;
  std::size_t pitch;
};

bool isDense(const Transfer& transfer) {
  return transfer.rows == 1 || (transfer.sourcePitch == transfer.rowBytes && transfer.targetPitch == transfer.rowBytes);
}
std::size_t bytesOf(const Transfer& transfer) { return transfer.rowBytes * transfer.rows; }
std::array<std::size_t, 3> regionOf(const Transfer& transfer) { return {transfer.rowBytes, transfer.rows, 1}; }
constexpr std::array<std::size_t, 3> noOrigin{};

/// Kernels may load a whole vector for the last elements.
std::size_t inWholeVectors(std::size_t bytes) {
  return std::max((bytes + sizeof(cl_uint4) - 1) / sizeof(cl_uint4), std::size_t{1}) * sizeof(cl_uint4);
}

class OpenClDevice final : public device::Device {
public:
  OpenClDevice(Capabilities capabilities, cache::DiskCache cache)
      : capabilities_(std::move(capabilities)), cache_(std::move(cache)) {}

  const device::DeviceInfo& info() const override { return capabilities_.info; }

  std::unique_ptr<device::Buffer> allocate(std::size_t bytes) override {
    Memory memory = take(bytes, BufferPool::Life::Any);
    if (bytes != 0) clear(memory, inWholeVectors(bytes));
    return std::make_unique<DeviceBuffer>(session().queue, std::move(memory), bytes);
  }

  std::unique_ptr<device::Buffer> allocateScratch(std::size_t bytes) override {
    return std::make_unique<DeviceBuffer>(session().queue, take(bytes, BufferPool::Life::Short), bytes);
  }

  std::unique_ptr<device::Program> load(const lift::Module& module, const device::Label& label) override {
    return loadProgram(session(), module, label);
  }

  Ticket upload(const void* source, device::Buffer& target, const Transfer& transfer) override {
    const std::byte* from = static_cast<const std::byte*>(source) + transfer.sourceOffset;
    const Memory& memory = DeviceBuffer::memoryOf(target);
    return submit(transfer, {memory, Use::Write}, [=, this, to = memory->handle()] {
      constexpr std::string_view action = "copy to the device";
      if (isStaged(transfer)) {
        staging_->upload(from, to, transfer.targetOffset, bytesOf(transfer));
        return Event();
      }
      if (isDense(transfer))
        return enqueue(action, clEnqueueWriteBuffer, commands(), to, CL_FALSE, transfer.targetOffset, bytesOf(transfer),
                       from);
      const Side side(transfer.targetOffset, transfer.targetPitch);
      return enqueue(action, clEnqueueWriteBufferRect, commands(), to, CL_FALSE, side.origin.data(), noOrigin.data(),
                     regionOf(transfer).data(), side.pitch, 0, transfer.sourcePitch, 0, from);
    });
  }

  Ticket download(device::Buffer& source, void* target, const Transfer& transfer) override {
    std::byte* to = static_cast<std::byte*>(target) + transfer.targetOffset;
    const Memory& memory = DeviceBuffer::memoryOf(source);
    if (!transfer.isAsync && !capabilities_.sharesHostMemory && isDense(transfer)) {
      const std::optional<Ticket> ticket = staging_->downloadNow(memory, transfer.sourceOffset, to, bytesOf(transfer));
      if (ticket) return *ticket;
    }
    // The host's memory cannot be marked as damaged, so the buffer stands for it.
    return submit(transfer, {memory, Use::Write}, [=, this, from = memory->handle()] {
      constexpr std::string_view action = "copy from the device";
      if (isStaged(transfer)) {
        staging_->download(from, transfer.sourceOffset, to, bytesOf(transfer));
        return Event();
      }
      if (isDense(transfer))
        return enqueue(action, clEnqueueReadBuffer, commands(), from, CL_FALSE, transfer.sourceOffset,
                       bytesOf(transfer), to);
      const Side side(transfer.sourceOffset, transfer.sourcePitch);
      return enqueue(action, clEnqueueReadBufferRect, commands(), from, CL_FALSE, side.origin.data(), noOrigin.data(),
                     regionOf(transfer).data(), side.pitch, 0, transfer.targetPitch, 0, to);
    });
  }

  Ticket copy(device::Buffer& source, device::Buffer& target, const Transfer& transfer) override {
    if (bytesOf(transfer) == 0) return 0;
    if (&source == &target) return copyWithin(source, transfer);
    const Memory &original = DeviceBuffer::memoryOf(source), &copied = DeviceBuffer::memoryOf(target);
    return session().queue.submit(
        {{original, Use::Read}, {copied, Use::Write}}, [=, this, from = original->handle(), to = copied->handle()] {
          constexpr std::string_view action = "copy on the device";
          if (isDense(transfer)) {
            return enqueue(action, clEnqueueCopyBuffer, commands(), from, to, transfer.sourceOffset,
                           transfer.targetOffset, bytesOf(transfer));
          }
          if (NarrowCopies::suit(transfer)) {
            narrowCopies_->enqueue(from, to, transfer);
            return Event();
          }
          const Side read(transfer.sourceOffset, transfer.sourcePitch);
          const Side written(transfer.targetOffset, transfer.targetPitch);
          return enqueue(action, clEnqueueCopyBufferRect, commands(), from, to, read.origin.data(),
                         written.origin.data(), regionOf(transfer).data(), read.pitch, 0, written.pitch, 0);
        });
  }

  bool isFinished(Ticket ticket) override { return ticket == 0 || session_->queue.isFinished(ticket); }
  void wait(Ticket ticket) override {
    if (ticket != 0) session_->queue.wait(ticket);
  }

private:
  Session& session() {
    requireDriver();
    if (!isOpen_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(opening_);
      if (!session_) {
        staging_.emplace(session_.emplace(capabilities_, cache_));
        narrowCopies_.emplace(*session_);
      }
      isOpen_.store(true, std::memory_order_release);
    }
    return *session_;
  }
  cl_command_queue commands() { return session().queue.handle(); }

  Memory take(std::size_t bytes, BufferPool::Life life) {
    if (bytes > info().maxBufferBytes) {
      throw device::Error(fmt::format("{} bytes are more than the {} that {} allocates at once", bytes,
                                      info().maxBufferBytes, info().name));
    }
    return pool_.take(session(), inWholeVectors(bytes), life);
  }

  /// A fill is a launch of the driver's own, which takes longer than sending a few zeros.
  void clear(const Memory& memory, std::size_t bytes) {
    static constexpr std::array<cl_uint4, 2048> zeros{};
    session().queue.submit({{memory, Use::Write}}, [=, this, buffer = memory->handle()] {
      check(bytes <= sizeof zeros
                ? clEnqueueWriteBuffer(commands(), buffer, CL_FALSE, 0, bytes, zeros.data(), 0, nullptr, nullptr)
                : clEnqueueFillBuffer(commands(), buffer, zeros.data(), sizeof zeros[0], 0, bytes, 0, nullptr, nullptr),
            "allocate a buffer");
      return Event();
    });
  }

  bool isStaged(const Transfer& transfer) const {
    return !capabilities_.sharesHostMemory && isDense(transfer) && bytesOf(transfer) >= 2 * Staging::pieceBytes;
  }

  Ticket submit(const Transfer& transfer, const Use& use, Queue::Work work) {
    if (bytesOf(transfer) == 0) return 0;
    Queue& queue = session().queue;
    return bytesOf(transfer) >= backgroundBytes ? queue.submitInBackground({use}, std::move(work))
                                                : queue.submit({use}, std::move(work));
  }

  /// OpenCL refuses to copy between parts of a buffer that overlap.
  Ticket copyWithin(device::Buffer& buffer, const Transfer& transfer) {
    const std::unique_ptr<device::Buffer> between = allocateScratch(bytesOf(transfer));
    copy(buffer, *between,
         {transfer.rowBytes, transfer.rows, transfer.sourceOffset, transfer.sourcePitch, 0, transfer.rowBytes});
    return copy(*between, buffer,
                {transfer.rowBytes, transfer.rows, 0, transfer.rowBytes, transfer.targetOffset, transfer.targetPitch});
  }

  Capabilities capabilities_;
  cache::DiskCache cache_;
  std::mutex opening_;
  std::atomic<bool> isOpen_ = false;
  std::optional<Session> session_;
  std::optional<Staging> staging_;
  std::optional<NarrowCopies> narrowCopies_;
  BufferPool pool_;
};

/// `list` says that there is none with the status `none`.
template <class Handle, class List>
std::vector<Handle> listed(List list, cl_int none) {
  constexpr std::string_view action = "list the OpenCL devices";
  cl_uint count = 0;
  if (const cl_int status = list(0, nullptr, &count); status != none) check(status, action);
  std::vector<Handle> handles(count);
  if (count != 0) check(list(count, handles.data(), nullptr), action);
  return handles;
}

bool isUsable(cl_device_id device) {
  const auto has = [&](cl_device_info what) { return query<cl_bool>(clGetDeviceInfo, device, what) != 0; };
  return has(CL_DEVICE_AVAILABLE) && has(CL_DEVICE_COMPILER_AVAILABLE) && has(CL_DEVICE_ENDIAN_LITTLE) &&
         query<std::string>(clGetDeviceInfo, device, CL_DEVICE_VERSION) >= "OpenCL 1.2";
}

}  // namespace

std::vector<Capabilities> findDevices(bool gpusOnly) {
  requireDriver();
  std::vector<Capabilities> found;
  std::exception_ptr failure;
  for (cl_platform_id platform : listed<cl_platform_id>(clGetPlatformIDs, CL_PLATFORM_NOT_FOUND_KHR)) {
    const auto list = [&](cl_uint room, cl_device_id* devices, cl_uint* count) {
      return clGetDeviceIDs(platform, gpusOnly ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL, room, devices, count);
    };
    // One broken driver does not hide the devices of the others.
    try {
      for (cl_device_id device : listed<cl_device_id>(list, CL_DEVICE_NOT_FOUND)) {
        if (isUsable(device)) found.emplace_back(device);
      }
    } catch (const device::Error&) {
      failure = std::current_exception();
    }
  }
  if (found.empty() && failure) std::rethrow_exception(failure);
  // A card with memory of its own is faster than the GPU inside a processor.
  std::ranges::stable_sort(
      found, {}, [](const Capabilities& device) { return std::pair(!device.info.isGpu, device.sharesHostMemory); });
  return found;
}

std::unique_ptr<device::Device> openDevice(Capabilities capabilities, cache::DiskCache cache) {
  return std::make_unique<OpenClDevice>(std::move(capabilities), std::move(cache));
}

}  // namespace brcc::opencl
