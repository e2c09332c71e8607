#include "runtime/engines/gpu/variant.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace brcc::gpu {
namespace {

/// Groups of this width read whole cache lines, and are tall enough to share rows.
constexpr std::size_t gatherGroupWidth = 32;
/// The planes of a group share their samples in the compute unit's own cache.
constexpr std::size_t gatherGroupDepth = 4;
/// The threads of a heavy loop read whole vectors, so that fewer fill a line, and share columns as they do rows.
constexpr std::size_t heavyGatherGroupWidth = 8;
/// Some GPUs count the rows and planes of groups in 16 bits.
constexpr std::size_t maxGroupRows = 65535;
/// Local arrays that were moved to global memory take at most this much, or one group's worth.
constexpr std::size_t maxSpillBytes = 128 << 20;

}  // namespace

Handle WordBuffer::holding(Session& session, const Words& words) {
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

Variant::Variant(Session& session, Translation translation, std::uint32_t groupSize, device::Effort effort)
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

bool Variant::canRun(lift::OrderedLaunch& launch) const {
  if (!translation_.interior) return true;
  launch.interior = translation_.interior->of(launch);
  return translation_.interior->hasBorder() || countOf(launch.interior.size) != 0;
}

std::pmr::vector<Use> Variant::usesOf(const device::Launch& launch, std::pmr::memory_resource& arena) const {
  std::pmr::vector<Use> uses(&arena);
  uses.reserve(translation_.buffers.size());
  for (const lift::Memory& memory : translation_.buffers) {
    if (!memory.isStream()) continue;
    const Use::Kind kind = memory.space == lift::Space::Input    ? Use::Read
                           : memory.space == lift::Space::Output ? Use::Write
                                                                 : Use::Update;
    uses.push_back({DeviceBuffer::memoryOf(*lift::viewOf(memory, launch).buffer).get(), kind});
  }
  return uses;
}

void Variant::findArguments(const lift::OrderedLaunch& launch, Arguments& arguments) const {
  arguments.constants.clear();
  arguments.words.clear();
  arguments.words.reserve(translation_.wordCount());
  translation_.prelude.evaluate(translation_.parameters, launch, arguments.words);
  const Grid grid = gridOf(areaOf(launch, groupSize_), translation_.tiling);
  const std::uint32_t planes = groupSize_ != 0 ? 1 : launch.loops.size[2] * launch.loops.size[3];
  arguments.words.insert(arguments.words.end(), {grid.width, grid.height, planes, 0, 0, 0});
  for (const lift::Memory& memory : translation_.buffers) bind(memory, launch, arguments);
  arguments.words.resize(translation_.wordCount());
  const std::size_t across = groupSize_ != 0 ? std::size_t{grid.height} * groupSize_ : grid.width;
  const std::size_t down = groupSize_ != 0 ? 1 : grid.height;
  arguments.group = groupSize_ != 0 ? std::array<std::size_t, 3>{translation_.groupSize, 1, 1} : groupFor(grid, planes);
  arguments.groups = {(across - 1) / arguments.group[0] + 1, (down - 1) / arguments.group[1] + 1,
                      (planes - 1) / arguments.group[2] + 1};
}

bool Variant::needsPacing(const Arguments& arguments) const {
  return session_.capabilities.hasWatchdog && translation_.hasLoops &&
         Pacing::canCut(arguments.groupCount(), fillingGroupsOf(arguments)) &&
         !pacing_.isBrief(arguments.groupCount(), arguments.words);
}

SharedEvent Variant::run(const Arguments& arguments, Uses uses, bool isPaced) {
  auto constants = arguments.constants.begin();
  auto use = uses.begin();
  words_ = arguments.words;
  handles_.clear();
  for (const lift::Memory& memory : translation_.buffers) {
    handles_.push_back(memory.isStream() ? (use++)->memory->handle()
                                         : wordBuffers_[handles_.size()].holding(session_, *constants++));
  }
  Memory spill;
  if (translation_.spillBytes != 0) {
    spill = session_.allocate(mostGroupsOf(arguments) * arguments.groupItems() * translation_.spillBytes);
    handles_.push_back(spill->handle());
  }
  if (translation_.hasWordsInBuffer) handles_.emplace_back();
  if (isPaced) {
    runInTimedSlices(arguments);
  } else {
    for (std::size_t done = 0; done < arguments.groupCount();) done += enqueueSlice(arguments, done, SIZE_MAX);
  }
  return nullptr;
}

std::size_t Variant::fillingGroupsOf(const Arguments& arguments) const {
  return std::max<std::size_t>(session_.capabilities.info.parallelThreads / arguments.groupItems(), 1);
}

std::size_t Variant::mostGroupsOf(const Arguments& arguments) const {
  if (translation_.spillBytes == 0) return arguments.groupCount();
  const std::size_t fitting = maxSpillBytes / (translation_.spillBytes * arguments.groupItems());
  return std::clamp<std::size_t>(fitting, 1, arguments.groupCount());
}

std::size_t Variant::enqueueSlice(const Arguments& arguments, std::size_t first, std::size_t wanted) {
  Command command{handles_, words_, {1, 1, 1}, arguments.group};
  std::size_t left = std::min({wanted, mostGroupsOf(arguments), arguments.groupCount() - first});
  const std::span starts = std::span(words_).subspan(translation_.sliceWord(), 3);
  for (unsigned axis = 0; axis < 3; first /= arguments.groups[axis++]) {
    const std::size_t all = arguments.groups[axis], start = first % all;
    starts[axis] = start * arguments.group[axis];
    command.groups[axis] = std::min({left, all - start, axis == 0 ? SIZE_MAX : maxGroupRows});
    left = command.groups[axis] == all ? left / all : 1;
  }
  if (translation_.hasWordsInBuffer) {
    handles_.back() = wordBuffers_.back().holding(session_, words_);
    command.words = {};
  }
  kernel_->enqueue(command);
  hasRun_.store(true, std::memory_order_relaxed);
  return command.groups[0] * command.groups[1] * command.groups[2];
}

void Variant::runInTimedSlices(const Arguments& arguments) {
  const auto finish = [&] {
    session_.driver->mark()->wait();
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

void Variant::bind(const lift::Memory& memory, const device::Launch& launch, Arguments& arguments) {
  if (memory.space == lift::Space::Constants) {
    const std::span<const device::ConstantSlot> slots = lift::slotsOf(memory, launch);
    const auto* words = reinterpret_cast<const std::uint32_t*>(slots.data());
    arguments.constants.emplace_back(words, words + slots.size() * device::ConstantSlot().size());
    arguments.words.push_back(0);
    return;
  }
  const device::View& view = lift::viewOf(memory, launch);
  const std::size_t offset = view.byteOffset / memory.format.bytes();
  if (offset > ~0U) throw device::Error("a stream starts too far into its buffer");
  arguments.words.push_back(offset);
}

std::array<std::size_t, 3> Variant::groupFor(const Grid& grid, std::uint32_t planes) const {
  const Capabilities& limits = session_.capabilities;
  // A driver for a CPU compiles the kernel again for each shape.
  if (!limits.info.isGpu) return {std::min({smallGroupSize, maxGroupSize_, limits.groupExtents[0]}), 1, 1};
  // A few threads, or long ones, spread over more compute units in small groups.
  const std::size_t units = std::max<std::size_t>(limits.info.parallelThreads / threadsPerGpuUnit, 1);
  const std::size_t share = std::bit_ceil(std::size_t{grid.width} * grid.height * planes / units);
  const std::size_t size =
      std::min({translation_.isSparse ? smallGroupSize : std::clamp(share, smallGroupSize, usualGroupSize),
                maxGroupSize_, limits.groupExtents[0]});
  const std::size_t rows = std::min<std::size_t>(std::bit_floor(grid.height), limits.groupExtents[1]);
  // Rows seldom start on a cache line, and a wider group has fewer ends to read.
  const bool mayWiden = grid.width >= 16 * gatherGroupWidth || (grid.width - 1) / gatherGroupWidth % 2 == 1;
  const std::size_t gatherWidth =
      translation_.registers == allRegisters ? heavyGatherGroupWidth : gatherGroupWidth << mayWiden;
  const std::size_t wanted = translation_.gathers ? std::max(gatherWidth, size / rows) : size;
  const std::size_t width = std::min<std::size_t>({wanted, size, std::bit_ceil(grid.width)});
  const std::size_t depth =
      translation_.gathersPlanes
          ? std::min<std::size_t>({gatherGroupDepth, size / width, std::bit_floor(planes), limits.groupExtents[2]})
          : 1;
  return {width, std::min(size / width / depth, rows), depth};
}

}  // namespace brcc::gpu
