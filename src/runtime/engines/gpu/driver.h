// All that the GPU layer asks of a vendor's interface: memory, kernels, and one queue that works in order.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/engines/gpu/source/translate.h"

namespace brcc::gpu {

/// About how many threads a compute unit of a GPU needs in flight.
inline constexpr std::uint32_t threadsPerGpuUnit = 2048;

struct Capabilities {
  device::DeviceInfo info;
  std::string driver;  ///< Its version. Kernels that another built are not taken from the cache.
  Dialect dialect;
  std::size_t groupSize = 0;
  std::array<std::size_t, 3> groupExtents{};
  std::size_t localBytes = 0;
  bool sharesHostMemory = false;
  /// The system resets the device if one command runs for a few seconds, as it does with a GPU that drives a display.
  bool hasWatchdog = false;
  bool waitsInDownloads = false;     ///< The call that queues one into ordinary memory returns only when it is done.
  bool reachesPinnedMemory = false;  ///< A kernel takes the address of some as a handle.
  std::size_t maxCachedSourceBytes = SIZE_MAX;
};

/// The driver's name for some of the device's memory.
using Handle = void*;
using Words = std::vector<std::uint32_t>;

/// The end of a command. Both members throw `device::Error` if it failed.
class Event {
public:
  virtual ~Event() = default;
  virtual bool isComplete() = 0;
  virtual void wait() = 0;
};
/// Null where a command has none, since one costs time.
using SharedEvent = std::shared_ptr<Event>;

/// One launch of a `Translation`.
struct Command {
  std::span<const Handle> buffers;
  std::span<const std::uint32_t> words;  ///< Empty if they are in one of the buffers.
  std::array<std::size_t, 3> groups;
  std::array<std::size_t, 3> group;
};

class DriverKernel {
public:
  virtual ~DriverKernel() = default;
  virtual std::size_t maxGroupSize() const = 0;
  /// For `Driver::load`. Empty if the driver gives none.
  virtual std::string binary() const = 0;
  /// Throws `device::Unsupported` if the groups are too large. One thread at a time calls it.
  virtual void enqueue(const Command& command) = 0;
};

/// A context on one device. Any member but `free` and `finish` may throw `device::Error`, and any thread may call it.
class Driver {
public:
  virtual ~Driver() = default;

  virtual Handle allocate(std::size_t bytes) = 0;
  /// Queued work may still be using it.
  virtual void free(Handle memory) = 0;
  /// Host memory that the device copies at full speed. It lasts as long as the driver.
  virtual std::byte* allocatePinned(std::size_t bytes) = 0;

  /// Throws `device::Unsupported`, with the compiler's log, if it does not build.
  virtual std::unique_ptr<DriverKernel> build(const Translation& translation) = 0;
  /// Null if the driver does not take the binary.
  virtual std::unique_ptr<DriverKernel> load(const Translation& translation, const std::string& binary) = 0;

  // These queue a command. The two sides of a copy do not overlap.
  virtual SharedEvent upload(const std::byte* source, Handle target, const device::Transfer& transfer) = 0;
  virtual SharedEvent download(Handle source, std::byte* target, const device::Transfer& transfer) = 0;
  virtual SharedEvent copy(Handle source, Handle target, const device::Transfer& transfer) = 0;
  /// Keeps the words for as long as it needs them.
  virtual void send(std::shared_ptr<const Words> words, Handle target) = 0;
  virtual void clear(Handle memory, std::size_t bytes) = 0;
  virtual SharedEvent mark() = 0;

  /// Makes sure that what has been queued starts, or will with the next mark. Throws if some of it has been dropped.
  virtual void flush() = 0;
  /// Waits for all of it. False if the device is lost.
  virtual bool finish() = 0;

  // As `device::Device` has them. A handle is then an address.
  virtual void* cudaStream() { return nullptr; }
  virtual void waitForOtherLibraries() {}
};

/// Whether the transfer is one run of bytes on both sides.
inline bool isDense(const device::Transfer& transfer) {
  return transfer.rows == 1 || (transfer.sourcePitch == transfer.rowBytes && transfer.targetPitch == transfer.rowBytes);
}

/// Throws in a forked child, where any call of a driver might wait for a thread that is not there.
void requireDriver();

}  // namespace brcc::gpu
