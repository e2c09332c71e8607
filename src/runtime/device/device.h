// The interface of an engine: buffers, programs and launches, in the terms of AMD IL.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/il/limits.h"
#include "core/system/export.h"
#include "runtime/device/extent.h"
#include "runtime/device/label.h"
#include "runtime/device/tuning.h"

namespace brcc::lift {
class Module;
}

namespace brcc::device {

/// Anything that a device cannot do. The message names the cause.
class BROOK_EXPORTED_EXCEPTION Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A valid shader that is beyond this device, but perhaps not another. No buffer has been changed.
class BROOK_EXPORTED_EXCEPTION Unsupported : public Error {
public:
  using Error::Error;
};

/// Narrow channels are extended on a read and truncated on a write. A word is raw bits; a double is two words.
/// To a shader, a `UNorm` is a float from 0 to 1; a write clamps, takes NaN as 0, and rounds halves up.
enum class Channel : std::uint8_t { Word, Int8, UInt8, Int16, UInt16, UNorm8, UNorm16 };

/// A packed element. An input of one lane gives it in all four. Other absent lanes of an input read as (0, 0, 0, 1.0f),
/// and those of `g[]` as 0; writes to them vanish.
struct Format {
  Channel channel = Channel::Word;
  std::uint8_t lanes = 4;

  constexpr bool isNormalized() const { return channel >= Channel::UNorm8; }
  /// The same bytes as plain integers.
  constexpr Format raw() const {
    return {!isNormalized() ? channel : channel == Channel::UNorm8 ? Channel::UInt8 : Channel::UInt16, lanes};
  }
  /// The raw value that stands for 1, if it is normalized.
  constexpr float rawOne() const { return static_cast<float>((1U << 8 * channelBytes()) - 1); }
  constexpr unsigned channelBytes() const {
    return channel == Channel::Word ? 4 : raw().channel >= Channel::Int16 ? 2 : 1;
  }
  constexpr unsigned bytes() const { return channelBytes() * lanes; }
  auto operator<=>(const Format&) const = default;
};

/// Names a queued operation. A device works in order, so a finished ticket implies all earlier ones; 0 is finished.
using Ticket = std::uint64_t;

/// Device memory. It may be destroyed while queued work still uses it.
class Buffer {
public:
  virtual ~Buffer() = default;
  virtual std::size_t size() const = 0;
  /// The bytes themselves, if the host can address them; else null.
  virtual std::byte* hostData() = 0;
  /// For a caller of `hostData` who is done with them. Once all are, the engine may lay them out in its own way.
  virtual void endHostAccess() {}
  /// Where they are in the device's own address space, for another library. It is null if that cannot know them.
  virtual std::byte* address() { return hostData(); }
  /// For a caller who is about to write all of it, so that it need not be cleared first.
  virtual void forgetContents() {}
  /// A device may put a launch off, and give 0 for it. This queues those that use the buffer, and gives their ticket.
  virtual Ticket startDeferredWork() { return 0; }

  /// Work can fail after it has been queued. That damages the buffer that it wrote or downloaded, and each buffer that
  /// is later computed from that one. This gives the cause, or null. Only once the work is finished is null final.
  virtual std::exception_ptr damage() { return nullptr; }
  /// For a caller who has passed the damage on, so that it spreads no further.
  virtual void forgetDamage() {}
};

/// `Buffer::hostData`, for as long as it lives.
class HostAccess {
public:
  explicit HostAccess(Buffer& buffer) : buffer_(buffer), data_(buffer.hostData()) {}
  ~HostAccess() { buffer_.endHostAccess(); }
  HostAccess(const HostAccess&) = delete;
  HostAccess& operator=(const HostAccess&) = delete;

  std::byte* data() const { return data_; }

private:
  Buffer& buffer_;
  std::byte* data_;
};

/// Stands in for a buffer in `Program::prepare`.
class Placeholder final : public Buffer {
public:
  std::size_t size() const override { return 0; }
  std::byte* hostData() override { return nullptr; }
};

/// Elements of a buffer, along up to four axes. Whoever makes a view keeps those that a launch reaches inside its
/// buffer. A Radeon's shaders, and `check`, take only a `rectangle`.
struct View {
  static View rectangle(Buffer* buffer, std::size_t byteOffset, std::uint32_t width, std::uint32_t height,
                        std::uint32_t pitch, Format format) {
    return {buffer, byteOffset, {width, height, 1, 1}, {1, static_cast<std::int32_t>(pitch)}, format};
  }

  Buffer* buffer = nullptr;
  std::size_t byteOffset = 0;  ///< Of index 0; a multiple of `unitBytes`. No element has a negative index.
  Extent size{0, 1, 1, 1};
  Strides strides{1};  ///< Those of an input may be 0.
  Format format;
  std::int32_t first = 0;  ///< The index of position 0.
  /// The elements that the last row of a rectangle lacks, which may lie beyond the buffer. No launch has a thread
  /// there, and a sample there gives the last element. Only an input or an output lacks any.
  std::uint32_t missing = 0;
  bool countsChannels = false;  ///< Indices count channels and not elements, as for a field of an array of structs.

  std::uint32_t width() const { return size[0]; }
  std::uint32_t height() const { return size[1]; }
  std::uint32_t pitch() const { return strides[1]; }
  unsigned unitBytes() const { return countsChannels ? format.channelBytes() : format.bytes(); }
  /// The greatest index of an element.
  std::uint64_t last() const { return first + Span(size, strides).after - missing; }
  /// Those of the first row that a byte address can reach.
  std::uint32_t words() const { return std::min<std::uint64_t>(std::uint64_t{width()} * format.bytes() / 4, 1U << 30); }
};

using ConstantSlot = std::array<std::uint32_t, 4>;

/// Beyond this a pixel's centre, x + 0.5, is not a float.
inline constexpr std::uint32_t pixelLimit = 1 << 23;

/// One run of a shader. Each span is indexed by the number in the IL name, and is read before `launch` returns.
struct Launch {
  std::span<const View> inputs;
  std::span<const View> outputs;
  View global;  ///< `g[]`: `width` consecutive elements. Stores beyond them are dropped and loads give 0.
  std::span<const std::span<const ConstantSlot>> constants;  ///< Slots beyond a span read as 0.
  Box threads{{}, {}};                                       ///< For a pixel shader; inside every output.
  std::uint32_t groups = 0;                                  ///< For a compute shader.
  std::uint32_t gridHeight = 1, gridDepth = 1;  ///< They divide `groups`, which are numbered with x fastest.
  /// One that is not typed, and an SRV among the inputs, is the whole words of its view's first row.
  std::span<const View> uavs;
  /// Bit n promises that the threads between them read each element of input n exactly once, and nothing beyond, as a
  /// reduction's do. Engines rely only on the second half.
  std::uint64_t foldedInputs = 0;

  std::array<std::uint32_t, 3> gridShape() const { return {groups / gridHeight / gridDepth, gridHeight, gridDepth}; }
  /// Whether it has a thread for each element of the output's whole buffer.
  bool coversAllOf(const View& output) const {
    return output.buffer != nullptr && threads == Box{{}, output.size} && isUnbroken(output.size, output.strides) &&
           countOf(output.size) * output.format.bytes() == output.buffer->size();
  }
};

/// Keeps the latest of the tickets that several threads report.
inline void raiseTo(std::atomic<Ticket>& latest, Ticket ticket) {
  Ticket known = latest.load(std::memory_order_relaxed);
  while (known < ticket && !latest.compare_exchange_weak(known, ticket)) continue;
}

enum class Effort : std::uint8_t { OnlyFromCache, Compile };

class Program {
public:
  virtual ~Program() = default;
  virtual Ticket launch(const Launch& launch) = 0;
  /// Compiles all that a launch like this one will need. Its buffers are only told apart, and may be stand-ins.
  /// Says whether it could do so with that much effort.
  virtual bool prepare(const Launch& /*launch*/, Effort /*effort*/) { return true; }
};

struct DeviceInfo {
  std::string engine;  ///< As `BRT_RUNTIME` spells it. It is for users; code asks for one of the capabilities below.
  std::string name;
  bool isGpu = false;
  bool hasDoubles = true;
  bool runsShaders = true;  ///< Otherwise it only holds the streams of kernels that run as C++.
  bool wrapsHostMemory = false;
  /// Each launch and each copy is a command to a driver, and costs microseconds however small it is.
  bool hasCommandQueue = false;
  bool replaysLaunches = false;  ///< It sends those of a loop to the driver as one command.
  /// A group that has started is never starved by others, so they may wait for it. OpenCL does not promise that.
  bool hasForwardProgress = false;
  /// If so, the runtime does as it must on a Radeon: `g[]` has 16-byte slots, and no general shader runs.
  bool hasRadeonLimits = false;
  bool reportsMistakes = false;  ///< Whether users run on it to hear of what is legal but probably not meant.
  /// Of a rectangle, for a Radeon's shaders. General ones have no such limit.
  std::uint32_t maxWidth = il::radeon::resourceSide;
  std::uint32_t maxHeight = il::radeon::resourceSide;
  std::uint32_t parallelThreads = 1;  ///< About how many shader threads keep the device busy.
  std::uint32_t cores = 0;            ///< Of the host, that `runTasks` spreads work over; else 0.
  std::uint64_t maxBufferBytes = 0;
  std::uint64_t memoryBytes = 0;
  std::size_t coreCacheBytes = 0, sharedCacheBytes = 0;  ///< Of a CPU: the largest of a core's own, and the last level.
  std::optional<int> cudaDevice;  ///< Its number, if other libraries can share its memory through CUDA.

  /// Whether a loop over two streams of that size outgrows the cores' own caches by enough for temporal blocking.
  bool gainsByBands(std::size_t streamBytes) const {
    return runsGeneralShaders() && cores != 0 && streamBytes > cores * coreCacheBytes;
  }
  bool runsGeneralShaders() const { return runsShaders && !hasRadeonLimits; }
  const Tuning& tuning() const { return replaysLaunches ? replayingGpuTuning : isGpu ? gpuTuning : cpuTuning; }
};

/// `rows` runs of `rowBytes` each, with a distance between runs on either side.
struct Transfer {
  std::size_t rowBytes = 0;
  std::size_t rows = 1;
  std::size_t sourceOffset = 0, sourcePitch = 0;
  std::size_t targetOffset = 0, targetPitch = 0;
  bool isAsync = false;  ///< The caller goes on meanwhile. Otherwise a download may wait for earlier work.

  std::size_t bytes() const { return rowBytes * rows; }
};

/// Every member, and those of its programs, may be called from any thread and may throw `Error`.
class Device {
public:
  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;

  /// Zero-filled.
  virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;
  /// For what is written before it is read, and soon freed. It may hold what an earlier buffer held.
  virtual std::unique_ptr<Buffer> allocateScratch(std::size_t bytes) { return allocate(bytes); }
  /// Scratch that a kernel writes once, and the host then downloads.
  virtual std::unique_ptr<Buffer> allocateResult(std::size_t bytes) { return allocateScratch(bytes); }
  /// A buffer that is the caller's memory, which needs no padding; null if the device cannot work there.
  virtual std::unique_ptr<Buffer> wrap(std::span<std::byte> /*memory*/) { return nullptr; }
  /// The same for what another library has allocated on a device that has a `cudaDevice`.
  virtual std::unique_ptr<Buffer> wrapDeviceMemory(std::span<std::byte> /*memory*/) { return nullptr; }
  virtual std::unique_ptr<Program> load(const lift::Module& module, const Label& label) = 0;

  /// Host memory stays valid and untouched until the ticket is finished.
  virtual Ticket upload(const void* source, Buffer& target, const Transfer& transfer) = 0;
  virtual Ticket download(Buffer& source, void* target, const Transfer& transfer) = 0;
  virtual Ticket copy(Buffer& source, Buffer& target, const Transfer& transfer) = 0;

  /// Runs tasks 0 to `count` - 1, perhaps on several of its cores at once. What a task launches stays on its core.
  virtual void runTasks(std::uint32_t count, const std::function<void(std::uint32_t)>& task) {
    for (std::uint32_t number = 0; number < count; ++number) task(number);
  }

  /// As for a buffer, but all of it.
  virtual Ticket startDeferredWork() { return 0; }
  /// Work that failed is finished too, and neither of these throws; see `Buffer::damage`.
  virtual bool isFinished(Ticket ticket) = 0;
  virtual void wait(Ticket ticket) = 0;

  /// Waits, and throws the cause if `buffer` is damaged, which it then no longer counts as.
  void finish(Ticket ticket, Buffer& buffer) {
    wait(ticket);
    const std::exception_ptr damage = buffer.damage();
    if (!damage) return;
    buffer.forgetDamage();
    std::rethrow_exception(damage);
  }

  // For a device that has a `cudaDevice`: the stream in which it works, and a wait for every library's.
  virtual void* cudaStream() { return nullptr; }
  virtual void waitForOtherLibraries() {}

  /// While it is set, the launches of the process's main thread fail, also one that is running, if the engine can end
  /// it. A signal handler may call this, if it has unblocked its signal; the call then may not return.
  virtual void setInterrupted(bool /*isInterrupted*/) {}

  /// The IL instructions that all threads have executed so far, if the engine counts them.
  virtual std::optional<std::uint64_t> instructionsExecuted() const { return std::nullopt; }
};

}  // namespace brcc::device
