#include "runtime/engines/gpu/gpu_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/engines/cache/variants.h"
#include "runtime/engines/gpu/pacing.h"
#include "runtime/engines/gpu/source/translate.h"
#include "runtime/lift/module.h"
#include "runtime/lift/overwritten.h"

namespace brcc::gpu {
namespace {

/// Groups of this width read whole cache lines, and are tall enough to share rows.
constexpr std::size_t gatherGroupWidth = 32;
/// The threads of a heavy loop read whole vectors, so that fewer fill a line, and share columns as they do rows.
constexpr std::size_t heavyGatherGroupWidth = 8;
/// Some GPUs count the rows and planes of groups in 16 bits.
constexpr std::size_t maxGroupRows = 65535;
/// Local arrays that were moved to global memory take at most this much, or one group's worth.
constexpr std::size_t maxSpillBytes = 128 << 20;

/// A small buffer that a launch fills, and that the next keeps if it wants the same words.
class WordBuffer {
public:
  Handle holding(Session& session, const Words& words) {
    if (contents_ && words == *contents_) return memory_->handle();
    contents_ = nullptr;
    if (!memory_ || words.size() > capacity_) {
      const std::size_t capacity = std::max<std::size_t>(words.size(), 4);
      memory_ = session.allocate(4 * capacity);
      capacity_ = capacity;
    }
    auto contents = std::make_shared<const Words>(words);
    if (!words.empty()) session.driver->send(contents, memory_->handle());
    contents_ = std::move(contents);
    return memory_->handle();
  }

private:
  Memory memory_;
  std::size_t capacity_ = 0;
  std::shared_ptr<const Words> contents_;
};

/// All that a launch needs, copied so that it can wait in the queue.
struct Arguments {
  std::vector<Handle> buffers;  ///< Null for constants.
  std::vector<Words> constants;
  Words words;
  std::array<std::size_t, 3> groups{};
  std::array<std::size_t, 2> group{};
  bool isPaced = false;

  std::size_t groupCount() const { return groups[0] * groups[1] * groups[2]; }
  std::size_t groupItems() const { return group[0] * group[1]; }
};

class Variant {
public:
  Variant(Session& session, Translation translation, std::uint32_t groupSize, device::Effort effort)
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
    if (sizeof(std::uint64_t) * wordBuffers_.size() > limits.dialect.argumentBytes) {
      throw device::Unsupported(
          fmt::format("the kernel has {} streams, too many for {}", translation_.buffers.size(), limits.info.name));
    }
    kernel_ = session.build(translation_, effort);
    maxGroupSize_ = std::bit_floor(kernel_->maxGroupSize());
  }

  /// If so, it has given the launch its interior.
  bool canRun(lift::OrderedLaunch& launch) const {
    if (!translation_.interior) return true;
    launch.interior = translation_.interior->of(launch);
    return translation_.interior->hasBorder() || countOf(launch.interior.size) != 0;
  }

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

  Arguments argumentsOf(const lift::OrderedLaunch& launch) const {
    Arguments arguments;
    arguments.words.reserve(translation_.wordCount());
    arguments.buffers.reserve(translation_.buffers.size());
    translation_.prelude.evaluate(translation_.parameters, launch, arguments.words);
    const Grid grid = gridOf(areaOf(launch, groupSize_), translation_.tiling);
    arguments.words.insert(arguments.words.end(), {grid.width, grid.height, 0, 0, 0});
    for (const lift::Memory& memory : translation_.buffers) bind(memory, launch, arguments);
    arguments.words.resize(translation_.wordCount());
    const std::size_t across = groupSize_ != 0 ? std::size_t{grid.height} * groupSize_ : grid.width;
    const std::size_t down = groupSize_ != 0 ? 1 : grid.height;
    arguments.group = groupSize_ != 0 ? std::array<std::size_t, 2>{translation_.groupSize, 1} : groupFor(grid);
    arguments.groups = {(across - 1) / arguments.group[0] + 1, (down - 1) / arguments.group[1] + 1,
                        groupSize_ != 0 ? 1 : std::size_t{launch.loops.size[2]} * launch.loops.size[3]};
    arguments.isPaced = session_.capabilities.hasWatchdog && translation_.hasLoops &&
                        Pacing::canCut(arguments.groupCount(), fillingGroupsOf(arguments)) &&
                        !pacing_.isBrief(arguments.groupCount(), arguments.words);
    return arguments;
  }

  /// The queue runs one of these at a time, which is what the kernel's arguments need.
  void run(Arguments& arguments) {
    auto constants = arguments.constants.begin();
    for (std::size_t i = 0; i < arguments.buffers.size(); ++i)
      if (arguments.buffers[i] == nullptr) arguments.buffers[i] = wordBuffers_[i].holding(session_, *constants++);
    Memory spill;
    if (translation_.spillBytes != 0) {
      spill = session_.allocate(mostGroupsOf(arguments) * arguments.groupItems() * translation_.spillBytes);
      arguments.buffers.push_back(spill->handle());
    }
    if (translation_.hasWordsInBuffer) arguments.buffers.emplace_back();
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

  /// Groups are counted row by row. Runs up to `wanted` from the `first`, as one box, and says how many.
  std::size_t enqueueSlice(Arguments& arguments, std::size_t first, std::size_t wanted) {
    Command command{arguments.buffers, arguments.words, {1, 1, 1}, arguments.group};
    std::size_t left = std::min({wanted, mostGroupsOf(arguments), arguments.groupCount() - first});
    const std::span starts = std::span(arguments.words).subspan(translation_.sliceWord(), 3);
    for (unsigned axis = 0; axis < 3; first /= arguments.groups[axis++]) {
      const std::size_t all = arguments.groups[axis], start = first % all;
      starts[axis] = start * (axis < 2 ? arguments.group[axis] : 1);
      command.groups[axis] = std::min({left, all - start, axis == 0 ? SIZE_MAX : maxGroupRows});
      left = command.groups[axis] == all ? left / all : 1;
    }
    if (translation_.hasWordsInBuffer) {
      arguments.buffers.back() = wordBuffers_.back().holding(session_, arguments.words);
      command.words = {};
    }
    kernel_->enqueue(command);
    hasRun_.store(true, std::memory_order_relaxed);
    return command.groups[0] * command.groups[1] * command.groups[2];
  }

  void runInTimedSlices(Arguments& arguments) {
    const auto finish = [&] {
      session_.driver->mark()->wait();
      return device::Clock::now();
    };
    const Words words = arguments.words;
    const std::size_t filling = fillingGroupsOf(arguments);
    const device::Clock::time_point start = finish();
    device::Clock::time_point latest = start;
    for (std::size_t done = 0, wanted = filling; done < arguments.groupCount();) {
      const std::size_t end = std::min(done + wanted, arguments.groupCount());
      while (done < end) done += enqueueSlice(arguments, done, end - done);
      const device::Clock::time_point before = std::exchange(latest, finish());
      wanted = Pacing::nextSlice(wanted, latest - before, filling);
    }
    pacing_.record(arguments.groupCount(), words, latest - start);
  }

  static void bind(const lift::Memory& memory, const device::Launch& launch, Arguments& arguments) {
    if (memory.space == lift::Space::Constants) {
      const std::span<const device::ConstantSlot> slots = lift::slotsOf(memory, launch);
      const auto* words = reinterpret_cast<const std::uint32_t*>(slots.data());
      arguments.constants.emplace_back(words, words + slots.size() * device::ConstantSlot().size());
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

  std::array<std::size_t, 2> groupFor(const Grid& grid) const {
    const Capabilities& limits = session_.capabilities;
    // A driver for a CPU compiles the kernel again for each shape.
    if (!limits.info.isGpu) return {std::min({smallGroupSize, maxGroupSize_, limits.groupExtents[0]}), 1};
    // A few long threads spread over more compute units in small groups.
    const std::size_t size =
        std::min({translation_.isSparse ? smallGroupSize : usualGroupSize, maxGroupSize_, limits.groupExtents[0]});
    const std::size_t rows = std::min<std::size_t>(std::bit_floor(grid.height), limits.groupExtents[1]);
    const std::size_t gatherWidth = translation_.registers == allRegisters ? heavyGatherGroupWidth : gatherGroupWidth;
    const std::size_t wanted = translation_.gathers ? std::max(gatherWidth, size / rows) : size;
    const std::size_t width = std::min<std::size_t>({wanted, size, std::bit_ceil(grid.width)});
    return {width, std::min(size / width, rows)};
  }

  Session& session_;
  Translation translation_;
  std::uint32_t groupSize_;
  std::size_t maxGroupSize_ = 0;
  std::unique_ptr<DriverKernel> kernel_;
  std::vector<WordBuffer> wordBuffers_;  ///< By argument.
  Pacing pacing_;
  std::atomic<bool> hasRun_ = false;
};

class GpuProgram final : public device::Program {
public:
  GpuProgram(Session& session, const lift::Module& module, const device::Label& label)
      : session_(session), label_(label), module_(module), shader_(module.lifted()) {
    const Capabilities& limits = session.capabilities;
    if (const std::size_t most = std::min(limits.groupSize, limits.groupExtents[0]); shader_.groupSize > most) {
      throw device::Unsupported(fmt::format("the kernel has groups of {}, but {} runs at most {}", shader_.groupSize,
                                            limits.info.name, most));
    }
  }

  device::Ticket launch(const device::Launch& given) override {
    lift::OrderedLaunch launch(shader_, given);
    if (launch.isEmpty()) return 0;
    Variant& variant = variantFor(launch, device::Effort::Compile);
    lift::forgetOverwritten(shader_, launch);
    Arguments arguments = variant.argumentsOf(launch);
    const bool isPaced = arguments.isPaced;
    auto work = [owner = variants_, &variant, arguments = std::move(arguments)]() mutable {
      variant.run(arguments);
      return SharedEvent();
    };
    if (isPaced) label_.tookSlowPath("ran in timed slices, since the GPU has a watchdog and the kernel may be long");
    // Only a launch tells whether the driver takes a compute shader's groups, and the caller must hear if it does not.
    const bool isAccepted = !shader_.isCompute() || variant.hasRun();
    return isPaced && isAccepted ? session_.queue.submitInBackground(variant.usesOf(launch), std::move(work))
                                 : session_.queue.submit(variant.usesOf(launch), std::move(work));
  }

  bool prepare(const device::Launch& given, device::Effort effort) override try {
    lift::OrderedLaunch launch(shader_, given);
    variantFor(launch, effort);
    return true;
  } catch (const cache::NotCached&) {
    return false;
  }

private:
  /// A long launch tries the code that was made for the first such launch, and else takes code that assumes nothing.
  Variant& variantFor(lift::OrderedLaunch& launch, device::Effort effort) {
    requireDriver();
    const lift::Specialisation specialisation(shader_, launch);
    const Placement placement = placementOf(shader_, hasLoops_, launch, session_.capabilities.info.parallelThreads);
    const auto get = [&](const lift::OrderedLaunch* example) -> Variant& {
      return variants_->get(specialisation.key() + placement.key() + (example != nullptr ? "+" : ""), [&] {
        const device::Clock::time_point start = device::Clock::now();
        auto built = std::make_unique<Variant>(session_,
                                               translate(shader_, specialisation, placement,
                                                         session_.capabilities.dialect, example, label_.observer.get()),
                                               shader_.groupSize, effort);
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
  return std::make_unique<GpuProgram>(session, module, label);
}

}  // namespace brcc::gpu
