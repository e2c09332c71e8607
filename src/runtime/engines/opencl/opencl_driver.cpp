#include "runtime/engines/opencl/opencl_driver.h"

#include <fmt/format.h>

#include <bit>

#include "runtime/engines/gpu/gpu_device.h"

namespace brcc::opencl {
namespace {

using device::Transfer;
using gpu::Handle;
using gpu::SharedEvent;

cl_mem memoryOf(Handle handle) { return static_cast<cl_mem>(handle); }

class OpenClEvent final : public gpu::Event {
public:
  explicit OpenClEvent(opencl::Event event) : event_(std::move(event)) {}

  bool isComplete() override {
    const auto status = query<cl_int>(clGetEventInfo, event_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status < 0) check(status, "finish the queued work");
    return status == CL_COMPLETE;
  }

  void wait() override {
    cl_event event = event_.get();
    check(clWaitForEvents(1, &event), "finish the queued work");
  }

private:
  opencl::Event event_;
};

class OpenClKernel final : public gpu::DriverKernel {
public:
  OpenClKernel(ProgramObject program, cl_device_id device, cl_command_queue queue)
      : program_(std::move(program)),
        kernel_(create("build a kernel", clCreateKernel, program_.get(), gpu::kernelName)),
        device_(device),
        queue_(queue) {}

  std::size_t maxGroupSize() const override {
    return query<std::size_t>(clGetKernelWorkGroupInfo, kernel_.get(), device_, CL_KERNEL_WORK_GROUP_SIZE);
  }

  std::string binary() const override {
    std::size_t size = 0;
    if (clGetProgramInfo(program_.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS) return {};
    std::string binary(size, '\0');
    char* bytes = binary.data();
    const cl_int status =
        clGetProgramInfo(program_.get(), CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr);
    return status == CL_SUCCESS ? binary : std::string();
  }

  void enqueue(const gpu::Command& command) override {
    cl_uint number = 0;
    for (const Handle& buffer : command.buffers)
      check(clSetKernelArg(kernel_.get(), number++, sizeof(cl_mem), static_cast<const void*>(&buffer)),
            "pass a stream");
    if (!command.words.empty())
      check(clSetKernelArg(kernel_.get(), number, command.words.size_bytes(), command.words.data()), "pass constants");
    const std::array<std::size_t, 3> group = command.group,
                                     items{command.groups[0] * group[0], command.groups[1] * group[1],
                                           command.groups[2] * group[2]};
    check(clEnqueueNDRangeKernel(queue_, kernel_.get(), 3, nullptr, items.data(), group.data(), 0, nullptr, nullptr),
          "launch the kernel");
  }

private:
  ProgramObject program_;
  KernelObject kernel_;
  cl_device_id device_;
  cl_command_queue queue_;
};

/// A transfer as the rectangular copies take it.
struct Rectangles {
  explicit Rectangles(const Transfer& transfer)
      : source{transfer.sourceOffset % transfer.sourcePitch, transfer.sourceOffset / transfer.sourcePitch},
        target{transfer.targetOffset % transfer.targetPitch, transfer.targetOffset / transfer.targetPitch},
        region{transfer.rowBytes, transfer.rows, 1} {}

  std::array<std::size_t, 3> source, target, region;
};

class OpenClDriver final : public gpu::Driver {
public:
  explicit OpenClDriver(const Capabilities& capabilities)
      : capabilities_(capabilities),
        context_(create("open " + capabilities.info.name, clCreateContext, nullptr, 1, &capabilities.device, nullptr,
                        nullptr)),
        queue_(create("open a command queue", clCreateCommandQueue, context_.get(), capabilities.device, 0)) {}

  ~OpenClDriver() override {
    for (const auto& [memory, bytes] : pinned_)
      clEnqueueUnmapMemObject(queue_.get(), memory.get(), bytes, 0, nullptr, nullptr);
  }

  Handle allocate(std::size_t bytes) override {
    return create("allocate a buffer", clCreateBuffer, context_.get(), CL_MEM_READ_WRITE, bytes, nullptr);
  }
  void free(Handle memory) override { const MemoryObject released(memoryOf(memory)); }

  std::byte* allocatePinned(std::size_t bytes) override {
    MemoryObject memory(create("allocate a buffer", clCreateBuffer, context_.get(),
                               CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr));
    void* mapped = create("pin host memory", clEnqueueMapBuffer, queue_.get(), memory.get(), CL_TRUE,
                          CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr);
    const std::scoped_lock lock(pinning_);
    return static_cast<std::byte*>(pinned_.emplace_back(std::move(memory), mapped).second);
  }

  std::unique_ptr<gpu::DriverKernel> build(const gpu::Translation& translation) override {
    const char* text = translation.source.c_str();
    ProgramObject program(create("build a kernel", clCreateProgramWithSource, context_.get(), 1, &text, nullptr));
    const cl_int status = buildProgram(program.get(), translation);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      throw device::Unsupported(fmt::format(
          "{} cannot build the kernel: {}", capabilities_.info.name,
          query<std::string>(clGetProgramBuildInfo, program.get(), capabilities_.device, CL_PROGRAM_BUILD_LOG)));
    }
    check(status, "build a kernel");
    return std::make_unique<OpenClKernel>(std::move(program), capabilities_.device, queue_.get());
  }

  std::unique_ptr<gpu::DriverKernel> load(const gpu::Translation& translation, const std::string& binary) override {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    ProgramObject program(
        clCreateProgramWithBinary(context_.get(), 1, &capabilities_.device, &size, &bytes, nullptr, nullptr));
    if (!program || buildProgram(program.get(), translation) != CL_SUCCESS) return nullptr;
    return std::make_unique<OpenClKernel>(std::move(program), capabilities_.device, queue_.get());
  }

  SharedEvent upload(const std::byte* source, Handle target, const Transfer& transfer) override {
    constexpr std::string_view action = "copy to the device";
    if (gpu::isDense(transfer))
      return command(action, clEnqueueWriteBuffer, memoryOf(target), CL_FALSE, transfer.targetOffset, transfer.bytes(),
                     source + transfer.sourceOffset);
    const Rectangles sides(transfer);
    return command(action, clEnqueueWriteBufferRect, memoryOf(target), CL_FALSE, sides.target.data(),
                   sides.source.data(), sides.region.data(), transfer.targetPitch, 0, transfer.sourcePitch, 0, source);
  }

  SharedEvent download(Handle source, std::byte* target, const Transfer& transfer) override {
    constexpr std::string_view action = "copy from the device";
    if (gpu::isDense(transfer))
      return command(action, clEnqueueReadBuffer, memoryOf(source), CL_FALSE, transfer.sourceOffset, transfer.bytes(),
                     target + transfer.targetOffset);
    const Rectangles sides(transfer);
    return command(action, clEnqueueReadBufferRect, memoryOf(source), CL_FALSE, sides.source.data(),
                   sides.target.data(), sides.region.data(), transfer.sourcePitch, 0, transfer.targetPitch, 0, target);
  }

  SharedEvent copy(Handle source, Handle target, const Transfer& transfer) override {
    constexpr std::string_view action = "copy on the device";
    if (gpu::isDense(transfer))
      return command(action, clEnqueueCopyBuffer, memoryOf(source), memoryOf(target), transfer.sourceOffset,
                     transfer.targetOffset, transfer.bytes());
    const Rectangles sides(transfer);
    return command(action, clEnqueueCopyBufferRect, memoryOf(source), memoryOf(target), sides.source.data(),
                   sides.target.data(), sides.region.data(), transfer.sourcePitch, 0, transfer.targetPitch, 0);
  }

  /// The driver reads the words later, so its callback owns them until then.
  void send(std::shared_ptr<const gpu::Words> words, Handle target) override {
    using Owner = std::shared_ptr<const gpu::Words>;
    constexpr std::string_view action = "send constants";
    auto inFlight = std::make_unique<Owner>(words);
    const Event written = enqueue(action, clEnqueueWriteBuffer, queue_.get(), memoryOf(target), CL_FALSE, 0,
                                  4 * words->size(), words->data());
    const auto release = [](cl_event, cl_int, void* sent) { delete static_cast<Owner*>(sent); };
    check(clSetEventCallback(written.get(), CL_COMPLETE, release, inFlight.release()), action);
  }

  /// A fill is a launch of the driver's own, which takes longer than sending a few zeros.
  void clear(Handle memory, std::size_t bytes) override {
    static constexpr std::array<cl_uint4, 2048> zeros{};
    check(bytes <= sizeof zeros ? clEnqueueWriteBuffer(queue_.get(), memoryOf(memory), CL_FALSE, 0, bytes, zeros.data(),
                                                       0, nullptr, nullptr)
                                : clEnqueueFillBuffer(queue_.get(), memoryOf(memory), zeros.data(), sizeof zeros[0], 0,
                                                      bytes, 0, nullptr, nullptr),
          "allocate a buffer");
  }

  SharedEvent mark() override { return command("mark the queue", clEnqueueMarkerWithWaitList); }
  void flush() override {
    if (hasNewEvent_.exchange(false) || !capabilities_.startsWithoutFlush)
      check(clFlush(queue_.get()), "start the queued work");
  }
  /// OpenCL has no status for a device that was reset, and drivers give various ones, but such a device fails to wait.
  bool finish() override { return clFinish(queue_.get()) == CL_SUCCESS; }

private:
  SharedEvent command(std::string_view action, auto function, auto... arguments) {
    auto event = std::make_shared<OpenClEvent>(enqueue(action, function, queue_.get(), arguments...));
    hasNewEvent_ = true;
    return event;
  }

  cl_int buildProgram(cl_program program, const gpu::Translation& translation) const {
    std::string options = capabilities_.roundsDivision ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
    if (translation.registers != 0 && capabilities_.hasNvidiaOptions)
      options += fmt::format(" -cl-nv-maxrregcount={}", translation.registers);
    if (translation.hasFences) options += capabilities_.fenceOption;
    return clBuildProgram(program, 1, &capabilities_.device, options.c_str(), nullptr, nullptr);
  }

  const Capabilities capabilities_;
  Context context_;
  CommandQueue queue_;
  std::atomic<bool> hasNewEvent_ = false;  ///< OpenCL promises that it completes only after a flush.
  std::mutex pinning_;
  std::vector<std::pair<MemoryObject, void*>> pinned_;
};

}  // namespace

std::unique_ptr<device::Device> openDevice(const Capabilities& capabilities, cache::DiskCache cache) {
  return gpu::openDevice(
      capabilities, [capabilities] { return std::make_unique<OpenClDriver>(capabilities); }, std::move(cache));
}

}  // namespace brcc::opencl
