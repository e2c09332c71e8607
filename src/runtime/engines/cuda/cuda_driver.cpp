#include "runtime/engines/cuda/cuda_driver.h"

#include <fmt/format.h>

#include <climits>
#include <cstring>

#include "runtime/engines/cuda/launcher.h"
#include "runtime/engines/cuda/nvrtc.h"
#include "runtime/engines/gpu/gpu_device.h"

namespace brcc::cuda {
namespace {

using device::Transfer;
using gpu::Handle;
using gpu::SharedEvent;

constexpr unsigned nonBlockingStream = 1, eventWithoutTime = 2, maxBlockDepth = 64;
constexpr std::string_view finishing = "finish the queued work";

/// A stream in the device's primary context, which other libraries in the process share.
class Queue {
public:
  Queue(int device, std::size_t parallelThreads)
      : context(get("open the device", api().retainPrimaryContext, device)),
        stream((InContext(context), get("open a stream", api().createStream, nonBlockingStream))),
        launcher_(context, stream, 8 * parallelThreads) {}

  auto withLauncher(auto use) {
    const std::scoped_lock lock(mutex_);
    return use(launcher_);
  }

  bool hasDroppedLaunches() { return launcher_.hasDroppedLaunches(); }

  /// Calls a function whose last parameter is the stream, after the launches that are held.
  void enqueue(std::string_view action, auto function, auto... arguments) {
    withLauncher(std::mem_fn(&Launcher::submit));
    const InContext current(context);
    check(function(arguments..., stream), action);
  }

  ContextObject* const context;
  StreamObject* const stream;

private:
  std::mutex mutex_;
  Launcher launcher_;
};

class CudaEvent final : public gpu::Event {
public:
  explicit CudaEvent(Context context)
      : context_(context), event_((InContext(context), get("mark the queue", api().createEvent, eventWithoutTime))) {}
  ~CudaEvent() override { release(context_, api().destroyEvent, event_); }

  cuda::Event handle() const { return event_; }

  bool isComplete() override {
    const InContext current(context_);
    const Status status = api().queryEvent(event_);
    if (status != Status::NotReady) check(status, finishing);
    return status == Status::Success;
  }
  void wait() override {
    const InContext current(context_);
    check(api().waitForEvent(event_), finishing);
  }

private:
  Context context_;
  cuda::Event event_;
};

class CudaKernel final : public gpu::DriverKernel {
public:
  CudaKernel(Queue& queue, std::string binary, bool startsEarly)
      : queue_(queue), binary_(std::move(binary)), launch_{.startsEarly = startsEarly} {
    constexpr std::string_view action = "load a kernel";
    constexpr int maxThreadsInBlock = 0;
    const InContext current(queue.context);
    module_.reset(get(action, api().loadModule, binary_.c_str()),
                  [context = queue.context](Module module) { release(context, api().unloadModule, module); });
    launch_.function = get(action, api().findFunction, module_.get(), gpu::kernelName);
    maxGroupSize_ = get(action, api().functionAttribute, maxThreadsInBlock, launch_.function);
  }

  /// The module must outlast its launches.
  ~CudaKernel() override {
    if (device::ForkDelay::isInChild() || !hasRun_) return;
    try {
      queue_.withLauncher([&](Launcher& launcher) { launcher.forget(launch_.function); });
      queue_.enqueue(finishing, api().finishStream);
    } catch (const std::exception&) {
      return;  // The next wait meets the failure again, or hears that launches were dropped.
    }
  }

  std::size_t maxGroupSize() const override { return maxGroupSize_; }
  std::string binary() const override { return binary_; }

  void enqueue(const gpu::Command& command) override {
    const auto narrow = [](std::size_t size) { return static_cast<unsigned>(size); };
    launch_.grid = {narrow(command.groups[0]), narrow(command.groups[1]), narrow(command.groups[2])};
    launch_.block = {narrow(command.group[0]), narrow(command.group[1]), narrow(command.group[2])};
    launch_.arguments.clear();
    for (const std::span<const std::byte> part : {std::as_bytes(command.buffers), std::as_bytes(command.words)})
      launch_.arguments.append(reinterpret_cast<const char*>(part.data()), part.size());
    // The caller must hear if the driver refuses the first.
    queue_.withLauncher([&](Launcher& launcher) { launcher.launch(launch_, hasRun_); });
    hasRun_ = true;
  }

private:
  Queue& queue_;
  std::string binary_;
  Launch launch_;
  std::shared_ptr<ModuleObject> module_;
  std::size_t maxGroupSize_;
  bool hasRun_ = false;
};

class CudaDriver final : public gpu::Driver {
public:
  CudaDriver(int device, const gpu::Capabilities& capabilities, Nvrtc compiler)
      : queue_(device, capabilities.info.parallelThreads), compiler_(std::move(compiler)) {}

  /// In the order of the stream, so neither this nor `free` waits for the device.
  Handle allocate(std::size_t bytes) override {
    Handle memory = nullptr;
    queue_.enqueue("allocate a buffer", api().allocate, &memory, bytes);
    return memory;
  }
  void free(Handle memory) override try {
    if (!device::ForkDelay::isInChild()) queue_.enqueue("free a buffer", api().free, memory);
  } catch (const std::exception&) {
    return;  // As in a kernel's destructor.
  }

  std::byte* allocatePinned(std::size_t bytes) override {
    const InContext current(queue_.context);
    return static_cast<std::byte*>(get("pin host memory", api().allocatePinned, bytes));
  }

  std::unique_ptr<gpu::DriverKernel> build(const gpu::Translation& translation) override {
    return std::make_unique<CudaKernel>(queue_, compiler_.compile(translation), translation.startsEarly);
  }
  std::unique_ptr<gpu::DriverKernel> load(const gpu::Translation& translation, const std::string& binary) override try {
    return std::make_unique<CudaKernel>(queue_, binary, translation.startsEarly);
  } catch (const device::Error&) {
    return nullptr;
  }

  SharedEvent upload(const std::byte* source, Handle target, const Transfer& transfer) override {
    move("copy to the device", api().upload, {source, Memory::Host}, {target, Memory::Device}, transfer);
    return mark();
  }
  SharedEvent download(Handle source, std::byte* target, const Transfer& transfer) override {
    move("copy from the device", api().download, {source, Memory::Device}, {target, Memory::Host}, transfer);
    return mark();
  }
  SharedEvent copy(Handle source, Handle target, const Transfer& transfer) override {
    move("copy on the device", api().copy, {source, Memory::Device}, {target, Memory::Device}, transfer);
    return nullptr;
  }

  /// The driver has copied ordinary memory by the time that it returns.
  void send(std::shared_ptr<const gpu::Words> words, Handle target) override {
    queue_.enqueue("send constants", api().upload, target, words->data(), 4 * words->size());
  }
  void clear(Handle memory, std::size_t bytes) override {
    queue_.enqueue("allocate a buffer", api().fillWords, memory, 0, bytes / 4);
  }

  SharedEvent mark() override {
    auto event = std::make_shared<CudaEvent>(queue_.context);
    queue_.enqueue("mark the queue", api().recordEvent, event->handle());
    return event;
  }
  /// Commands start by themselves, and launches that are held start with the next mark.
  void flush() override {
    if (queue_.hasDroppedLaunches())
      throw device::Error("the driver refused one of several launches that were sent together");
  }
  bool finish() override try {
    queue_.enqueue(finishing, api().finishStream);
    return true;
  } catch (const std::exception&) {
    return false;
  }

  void* cudaStream() override { return queue_.stream; }
  void waitForOtherLibraries() override {
    const InContext current(queue_.context);
    check(api().finishContext(), "wait for other libraries");
  }

private:
  using Memory = RectangleCopy::Memory;
  struct Side {
    const void* start;
    Memory memory;

    void* at(std::size_t offset) const { return const_cast<std::byte*>(static_cast<const std::byte*>(start)) + offset; }
    RectangleCopy::Side rows(std::size_t offset, std::size_t pitch) const {
      return {0, 0, memory, at(offset), at(offset), nullptr, pitch};
    }
  };

  void move(std::string_view action, auto moveRun, Side source, Side target, const Transfer& transfer) {
    const bool isDense = gpu::isDense(transfer);
    if (!isDense && std::max(transfer.sourcePitch, transfer.targetPitch) <= INT_MAX) {
      const RectangleCopy rectangle{source.rows(transfer.sourceOffset, transfer.sourcePitch),
                                    target.rows(transfer.targetOffset, transfer.targetPitch), transfer.rowBytes,
                                    transfer.rows};
      return queue_.enqueue(action, api().copyRectangle, &rectangle);
    }
    for (std::size_t row = 0; row < (isDense ? 1 : transfer.rows); ++row) {
      queue_.enqueue(action, moveRun, target.at(transfer.targetOffset + row * transfer.targetPitch),
                     source.at(transfer.sourceOffset + row * transfer.sourcePitch),
                     isDense ? transfer.bytes() : transfer.rowBytes);
    }
  }

  Queue queue_;
  const Nvrtc compiler_;
};

std::unique_ptr<device::Device> openDevice(int ordinal) {
  constexpr std::string_view action = "query the driver";
  const int device = get(action, api().getDevice, ordinal), driver = get(action, api().driverVersion);
  const auto ask = [&](Attribute what) { return get(action, api().deviceAttribute, what, device); };
  std::array<char, 256> name{};
  check(api().deviceName(name.data(), name.size() - 1, device), action);
  if (ask(Attribute::HasMemoryPools) == 0)
    throw device::Error(fmt::format("{} lacks the memory pools that the cuda engine needs", name.data()));
  Nvrtc compiler = Nvrtc::find(driver, 10 * ask(Attribute::MajorCapability) + ask(Attribute::MinorCapability));

  gpu::Capabilities capabilities{.info = {.engine = "cuda", .name = name.data(), .isGpu = true}};
  capabilities.info.parallelThreads = ask(Attribute::Multiprocessors) * ask(Attribute::ThreadsInMultiprocessor);
  capabilities.info.maxBufferBytes = capabilities.info.memoryBytes = get(action, api().deviceMemory, device);
  capabilities.info.cudaDevice = ordinal;
  capabilities.info.replaysLaunches = capabilities.info.hasForwardProgress = true;
  capabilities.driver = fmt::format("CUDA {} {}", driver, compiler.version());
  capabilities.groupSize = ask(Attribute::MaxThreadsInBlock);
  capabilities.groupExtents = {capabilities.groupSize, capabilities.groupSize, maxBlockDepth};
  capabilities.localBytes = ask(Attribute::SharedBytesInBlock);
  capabilities.hasWatchdog = ask(Attribute::HasWatchdog) != 0;
  capabilities.waitsInDownloads = capabilities.reachesPinnedMemory = true;
  capabilities.dialect = {
      .spellings = &gpu::cudaC,
      .ordersZeros = true,
      .convertsNanToZero = true,
      .takesPtx = true,
      .overlapsLaunches = api().launchWith != nullptr && compiler.architecture() >= architectureWithEarlyStarts,
      .argumentBytes = 4096,
      .privateBytesPerGroup = gpu::privateBytesPerGpuGroup,
      .pixelsPerGroup = gpu::usualGroupSize};
  return gpu::openDevice(
      capabilities, [=] { return std::make_unique<CudaDriver>(device, capabilities, compiler); },
      cache::DiskCache::forEngine("cuda"));
}

}  // namespace

device::DeviceList openDevices() {
  gpu::requireDriver();
  check(api().init(0), "start CUDA");
  device::DeviceList devices;
  std::exception_ptr failure = std::make_exception_ptr(device::Error("CUDA has no device"));
  // One GPU that is too old does not hide the others.
  for (int ordinal = 0, count = get("list the CUDA devices", api().countDevices); ordinal < count; ++ordinal) {
    try {
      devices.push_back(openDevice(ordinal));
    } catch (const device::Error&) {
      failure = std::current_exception();
    }
  }
  if (devices.empty()) std::rethrow_exception(failure);
  return devices;
}

}  // namespace brcc::cuda
