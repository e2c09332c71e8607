#include "runtime/engines/opencl/opencl_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/engines/cache/variants.h"
#include "runtime/engines/opencl/pacing.h"
#include "runtime/engines/opencl/source/translate.h"
#include "runtime/lift/module.h"

namespace brcc::opencl {
namespace {

using Words = std::vector<std::uint32_t>;
using Extent = std::array<std::size_t, 2>;

/// Groups of this width read whole cache lines, and are tall enough to share rows.
constexpr std::size_t gatherGroupWidth = 32;
/// The threads of a heavy loop read whole vectors, so that fewer fill a line, and share columns as they do rows.
constexpr std::size_t heavyGatherGroupWidth = 8;
/// Some GPUs count the rows of groups in 16 bits.
constexpr std::size_t maxGroupRows = 65535;
/// Local arrays that were moved to global memory take at most this much, or one group's worth.
constexpr std::size_t maxSpillBytes = 128 << 20;

/// A small buffer that a launch fills, and that the next keeps if it wants the same words.
class WordBuffer {
public:
  cl_mem holding(Session& session, const Words& words) {
    if (contents_ && words == *contents_) return memory_->handle();
    contents_ = nullptr;
    if (!memory_ || words.size() > capacity_) {
      const std::size_t capacity = std::max<std::size_t>(words.size(), 4);
      memory_ = session.allocate(4 * capacity, CL_MEM_READ_ONLY);
      capacity_ = capacity;
    }
    Contents contents = std::make_shared<const Words>(words);
    if (!words.empty()) send(session.queue, contents);
    contents_ = std::move(contents);
    return memory_->handle();
  }

private:
  using Contents = std::shared_ptr<const Words>;

  /// The driver reads the words later, so its callback owns them until then.
  void send(Queue& queue, const Contents& contents) {
    constexpr std::string_view action = "send constants";
    auto inFlight = std::make_unique<Contents>(contents);
    const Event written = enqueue(action, clEnqueueWriteBuffer, queue.handle(), memory_->handle(), CL_FALSE, 0,
                                  4 * contents->size(), contents->data());
    const auto release = [](cl_event, cl_int, void* sent) { delete static_cast<Contents*>(sent); };
    check(clSetEventCallback(written.get(), CL_COMPLETE, release, inFlight.release()), action);
  }

  Memory memory_;
  std::size_t capacity_ = 0;
  Contents contents_;
};

/// All that a launch needs, copied so that it can wait in the queue.
struct Arguments {
  std::vector<cl_mem> buffers;  ///< Null for constants.
  std::vector<Words> constants;
  Words words;
  Extent groups{}, group{};
  bool isPaced = false;

  std::size_t groupCount() const { return groups[0] * groups[1]; }
  std::size_t groupItems() const { return group[0] * group[1]; }
};

class Variant {
public:
  Variant(Session& session, Translation translation, std::uint32_t groupSize)
      : session_(session),
        translation_(std::move(translation)),
        groupSize_(groupSize),
        wordBuffers_(translation_.buffers.size() + 1) {
    const Capabilities& limits = session.capabilities;
    if (translation_.usesDoubles && !limits.info.hasDoubles)
      throw device::Unsupported(limits.info.name + " has no double precision");
    if (translation_.localBytes > limits.localBytes) {
      throw device::Unsupported(fmt::format("the kernel shares {} bytes, but {} has only {}", translation_.localBytes,
                                            limits.info.name, limits.localBytes));
    }
    if (sizeof(cl_ulong) * wordBuffers_.size() > limits.dialect.argumentBytes) {
      throw device::Unsupported(
          fmt::format("the kernel has {} streams, too many for {}", translation_.buffers.size(), limits.info.name));
    }
    program_ = session.build(translation_.source, translation_.registers, translation_.hasFences);
    kernel_.reset(create("build a kernel", clCreateKernel, program_.get(), kernelName));
    maxGroupSize_ = std::bit_floor(
        query<std::size_t>(clGetKernelWorkGroupInfo, kernel_.get(), limits.device, CL_KERNEL_WORK_GROUP_SIZE));
  }

  bool canRun(const device::Launch& launch) const { return translation_.assumptions.holdFor(launch); }

  bool hasRun() const { return hasRun_; }

  Uses usesOf(const device::Launch& launch) const {
    Uses uses;
    uses.reserve(translation_.buffers.size());
    for (const lift::Memory& memory : translation_.buffers) {
      if (!memory.isStream()) continue;
      const Use::Kind kind = memory.space == lift::Space::Input    ? Use::Read
                             : memory.space == lift::Space::Output ? Use::Write
                                                                   : Use::Update;
      uses.push_back({DeviceBuffer::memoryOf(*lift::viewOf(memory, launch).buffer), kind});
    }
    return uses;
  }

  Arguments argumentsOf(const device::Launch& launch) const {
    Arguments arguments;
    arguments.words.reserve(translation_.wordCount());
    arguments.buffers.reserve(translation_.buffers.size());
    translation_.prelude.evaluate(translation_.parameters, launch, arguments.words);
    const Grid grid = gridOf(areaOf(launch, groupSize_), translation_.tiling);
    arguments.words.insert(arguments.words.end(), {grid.width, grid.height});
    for (const lift::Memory& memory : translation_.buffers) bind(memory, launch, arguments);
    arguments.words.resize(translation_.wordCount());
    const Extent items =
        groupSize_ != 0 ? Extent{std::size_t{grid.height} * groupSize_, 1} : Extent{grid.width, grid.height};
    arguments.group = groupSize_ != 0 ? Extent{translation_.groupSize, 1} : groupFor(grid);
    arguments.groups = {(items[0] - 1) / arguments.group[0] + 1, (items[1] - 1) / arguments.group[1] + 1};
    arguments.isPaced = session_.capabilities.hasWatchdog && translation_.hasLoops &&
                        Pacing::canCut(arguments.groupCount(), fillingGroupsOf(arguments)) &&
                        !pacing_.isBrief(arguments.groupCount(), arguments.words);
    return arguments;
  }

  /// The queue runs one of these at a time, which is what the kernel's arguments need.
  void run(const Arguments& arguments) {
    auto constants = arguments.constants.begin();
    cl_uint number = 0;
    for (cl_mem buffer : arguments.buffers) {
      setBuffer(number, buffer != nullptr ? buffer : wordBuffers_[number].holding(session_, *constants++));
      ++number;
    }
    if (translation_.hasWordsInBuffer) {
      setBuffer(number, wordBuffers_[number].holding(session_, arguments.words));
    } else {
      check(clSetKernelArg(kernel_.get(), number, 4 * arguments.words.size(), arguments.words.data()),
            "pass constants");
    }
    // The driver keeps a buffer until the commands that use it are done.
    Memory spill;
    if (translation_.spillBytes != 0) {
      spill = session_.allocate(mostGroupsOf(arguments) * arguments.groupItems() * translation_.spillBytes);
      setBuffer(number + 1, spill->handle());
    }
    if (arguments.isPaced) return runInTimedSlices(arguments);
    for (std::size_t done = 0; done < arguments.groupCount();) done += enqueueSlice(arguments, done, SIZE_MAX);
  }

private:
  std::size_t fillingGroupsOf(const Arguments& arguments) const {
    return std::max<std::size_t>(session_.capabilities.info.parallelThreads / arguments.groupItems(), 1);
  }

  /// That one command may run.
  std::size_t mostGroupsOf(const Arguments& arguments) const {
    if (translation_.spillBytes == 0) return arguments.groupCount();
    const std::size_t fitting = maxSpillBytes / (translation_.spillBytes * arguments.groupItems());
    return std::clamp<std::size_t>(fitting, 1, arguments.groupCount());
  }

  /// Groups are counted row by row. Runs up to `wanted` from the `first`, as one rectangle, and says how many.
  std::size_t enqueueSlice(const Arguments& arguments, std::size_t first, std::size_t wanted) {
    const Extent &groups = arguments.groups, &group = arguments.group;
    const std::size_t count = std::min({wanted, mostGroupsOf(arguments), arguments.groupCount() - first});
    const std::size_t column = first % groups[0], across = std::min(count, groups[0] - column);
    const std::size_t rows = across == groups[0] ? std::min(count / across, maxGroupRows) : 1;
    const Extent offset{column * group[0], first / groups[0] * group[1]}, size{across * group[0], rows * group[1]};
    check(clEnqueueNDRangeKernel(session_.queue.handle(), kernel_.get(), 2, offset.data(), size.data(), group.data(), 0,
                                 nullptr, nullptr),
          "launch the kernel");
    hasRun_.store(true, std::memory_order_relaxed);
    return across * rows;
  }

  void runInTimedSlices(const Arguments& arguments) {
    const auto finish = [&] {
      waitFor(enqueue("mark the queue", clEnqueueMarkerWithWaitList, session_.queue.handle()).get());
      return device::Clock::now();
    };
    const std::size_t filling = fillingGroupsOf(arguments);
    const device::Clock::time_point start = finish();
    device::Clock::time_point latest = start;
    for (std::size_t done = 0, wanted = filling; done < arguments.groupCount();) {
      const std::size_t end = std::min(done + wanted, arguments.groupCount());
      while (done < end) done += enqueueSlice(arguments, done, end - done);
      const device::Clock::time_point before = std::exchange(latest, finish());
      wanted = Pacing::nextSlice(wanted, latest - before, filling);
    }
    pacing_.record(arguments.groupCount(), arguments.words, latest - start);
  }

  static void bind(const lift::Memory& memory, const device::Launch& launch, Arguments& arguments) {
    if (memory.space == lift::Space::Constants) {
      const std::span<const device::ConstantSlot> slots = lift::slotsOf(memory, launch);
      const auto* words = reinterpret_cast<const std::uint32_t*>(slots.data());
      arguments.constants.emplace_back(words, words + slots.size_bytes() / sizeof *words);
      arguments.buffers.emplace_back();
      arguments.words.push_back(0);
      return;
    }
    const device::View& view = lift::viewOf(memory, launch);
    const std::size_t offset = view.byteOffset / memory.format.bytes();
    if (offset > ~0U) throw device::Error("a stream starts too far into its buffer");
    arguments.buffers.push_back(DeviceBuffer::memoryOf(*view.buffer)->handle());
    arguments.words.push_back(offset);
  }

  void setBuffer(cl_uint number, cl_mem buffer) {
    check(clSetKernelArg(kernel_.get(), number, sizeof(cl_mem), static_cast<const void*>(&buffer)), "pass a stream");
  }

  Extent groupFor(const Grid& grid) const {
    const Capabilities& limits = session_.capabilities;
    // A driver for a CPU compiles the kernel again for each shape.
    if (!limits.info.isGpu) return {std::min({smallGroupSize, maxGroupSize_, limits.groupExtents[0]}), 1};
    // A few long threads spread over more compute units in small groups.
    const std::size_t size =
        std::min({translation_.isSparse ? smallGroupSize : usualGroupSize, maxGroupSize_, limits.groupExtents[0]});
    const std::size_t rows = std::min<std::size_t>(std::bit_floor(grid.height), limits.groupExtents[1]);
    const std::size_t gatherWidth = translation_.registers == Registers::All ? heavyGatherGroupWidth : gatherGroupWidth;
    const std::size_t wanted = translation_.gathers ? std::max(gatherWidth, size / rows) : size;
    const std::size_t width = std::min<std::size_t>({wanted, size, std::bit_ceil(grid.width)});
    return {width, std::min(size / width, rows)};
  }

  Session& session_;
  Translation translation_;
  std::uint32_t groupSize_;
  std::size_t maxGroupSize_ = 0;
  ProgramObject program_;
  KernelObject kernel_;
  std::vector<WordBuffer> wordBuffers_;  ///< By argument.
  Pacing pacing_;
  std::atomic<bool> hasRun_ = false;
};

class OpenClProgram final : public device::Program {
public:
  OpenClProgram(Session& session, const lift::Module& module, const device::Label& label)
      : session_(session), label_(label), module_(module), shader_(module.lifted()) {
    const Capabilities& limits = session.capabilities;
    if (const std::size_t most = std::min(limits.groupSize, limits.groupExtents[0]); shader_.groupSize > most) {
      throw device::Unsupported(fmt::format("the kernel has groups of {}, but {} runs at most {}", shader_.groupSize,
                                            limits.info.name, most));
    }
  }

  device::Ticket launch(const device::Launch& launch) override {
    if (shader_.isCompute() ? launch.groups == 0 : launch.pixels.width == 0 || launch.pixels.height == 0) return 0;
    requireDriver();
    Variant& variant = variantFor(launch);
    Arguments arguments = variant.argumentsOf(launch);
    const bool isPaced = arguments.isPaced;
    auto work = [owner = variants_, &variant, arguments = std::move(arguments)] {
      variant.run(arguments);
      return Event();
    };
    if (isPaced) label_.tookSlowPath("ran in timed slices, since the GPU has a watchdog and the kernel may be long");
    // Only a launch tells whether the driver takes a compute shader's groups, and the caller must hear if it does not.
    const bool isAccepted = !shader_.isCompute() || variant.hasRun();
    return isPaced && isAccepted ? session_.queue.submitInBackground(variant.usesOf(launch), std::move(work))
                                 : session_.queue.submit(variant.usesOf(launch), std::move(work));
  }

  void prepare(const device::Launch& launch) override {
    requireDriver();
    variantFor(launch);
  }

private:
  /// A long launch tries the code that was made for the first such launch, and else takes code that assumes nothing.
  Variant& variantFor(const device::Launch& launch) {
    const lift::Specialisation specialisation(shader_, launch);
    const Placement placement = placementOf(shader_, hasLoops_, launch, session_.capabilities.info.parallelThreads);
    const auto get = [&](const device::Launch* example) -> Variant& {
      return variants_->get(specialisation.key() + placement.key() + (example != nullptr ? "+" : ""), [&] {
        const device::Clock::time_point start = device::Clock::now();
        auto built = std::make_unique<Variant>(session_,
                                               translate(shader_, specialisation, placement,
                                                         session_.capabilities.dialect, example, label_.observer.get()),
                                               shader_.groupSize);
        label_.compiled(start);
        return built;
      });
    };
    Variant& first = get(placement.isLong ? &launch : nullptr);
    return first.canRun(launch) ? first : get(nullptr);
  }

  Session& session_;
  device::Label label_;
  lift::Module module_;
  const lift::Shader& shader_;
  bool hasLoops_ = shader_.has(ir::Op::Loop);
  /// Shared with launches that are still waiting.
  std::shared_ptr<cache::Variants<Variant>> variants_ = std::make_shared<cache::Variants<Variant>>();
};

}  // namespace

std::unique_ptr<device::Program> loadProgram(Session& session, const lift::Module& module, const device::Label& label) {
  return std::make_unique<OpenClProgram>(session, module, label);
}

}  // namespace brcc::opencl
