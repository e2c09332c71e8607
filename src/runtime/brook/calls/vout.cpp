#include "runtime/brook/calls/vout.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "runtime/brook/calls/map.h"
#include "runtime/brook/calls/tiles.h"
#include "runtime/brook/services.h"
#include "runtime/brook/streams/transfer.h"

namespace brcc::runtime {
namespace {

namespace tiles = signature::tiles;

struct Threads {
  BaseDevice* device = nullptr;
  unsigned rank = 0;
  Extent shape{};
};

/// Those of an ordinary output or, failing that, the largest size of any input in each dimension.
Threads threadsOf(Call& call) {
  Threads threads;
  for (const Argument& argument : call.arguments()) {
    const Region& region = argument.region;
    if (argument.role == Role::Output && !argument.isVout) return {argument.stream->device, region.rank, region.shape};
    if (argument.role != Role::Input) continue;
    threads.device = argument.stream->device;
    threads.rank = std::max(threads.rank, region.rank);
    std::ranges::transform(threads.shape, region.shape, threads.shape.begin(), std::ranges::max);
  }
  if (threads.device == nullptr) throw Failure(brook::BR_ERROR_KERNEL, "a kernel with vout needs an input stream");
  return threads;
}

/// Fields that cannot hold infinity get zeros.
void fillWithSentinels(const Region& region) {
  const auto single = std::numeric_limits<float>::infinity();
  const auto wide = std::numeric_limits<double>::infinity();
  Bytes element(region.type().hostSize);
  for (const Field& field : region.type().fields) {
    const std::size_t bytes = field.scalarBytes();
    for (unsigned i = 0; field.isReal() && i < field.width(); ++i)
      std::memcpy(&element[field.hostOffset + i * bytes],
                  bytes == sizeof wide ? static_cast<const void*>(&wide) : &single, bytes);
  }
  fill(region, element.data());
}

/// One parameter, which is two arguments: where each thread's next element goes, and the elements.
class Vout {
public:
  Vout(Argument& positions, Argument& elements, const Threads& threads)
      : positions_(positions),
        elements_(elements),
        threads_(threads),
        type_(elements.region.type()),
        packed_(makeStream(*threads.device, type_, 1, {0, 1, 1, 1})) {
    elements.region = packed_.impl()->region();
  }

  /// Each thread is to store the number of its pushes.
  void countByThread() { positions_.region = makeCounts(threads_.rank, threads_.shape); }

  void startByThread(Call& call) {
    const brook::StreamData counts = counts_;
    makeRoom(call, sumOfCounts(counts));
    countByThread();
    scanCounts(counts, counts_, true);
  }

  /// Tiles store theirs after a first count of 0, so that the inclusive scan has their starts, and then the total.
  void countByTile(std::uint32_t tiles) {
    positions_.region = makeCounts(1, {tiles + 1, 1, 1, 1}).part({1}, {tiles, 1, 1, 1});
  }

  void startByTile(Call& call) {
    scanCounts(counts_, counts_, false);
    const Region& starts = positions_.region = counts_.impl()->region();
    makeRoom(call, countAt(starts.shape[0] - 1));
  }

  /// In a single pass the elements are stored before they are counted, so there is room for one from each thread. That
  /// is only done where it takes little of the device's memory.
  bool canSpareRoom() const {
    constexpr std::size_t partOfMemory = 16;
    return countOf(threads_.shape) * type_.hostSize <= threads_.device->device.info().maxBufferBytes / partOfMemory;
  }

  /// `push` stores the elements, and counts them.
  void pushInSinglePass(Call& call, std::uint32_t tileCount, auto push) {
    constexpr std::uint32_t zero = 0, smallPart = 4;
    const std::uint32_t most = countOf(threads_.shape);
    const brook::StreamData spare = makePacked(most);
    const Region room = elements_.region = spare.impl()->region();
    positions_.region = makeCounts(1, {tiles::wordsOfLookBack(tileCount, 1), 1, 1, 1}, Storage::Kind::Scratch);
    fill(positions_.region, &zero);
    push();
    // The stream keeps all the room, unless it needs only a small part.
    const std::uint32_t count = countAt(tiles::pushesWord);
    makeRoom(call, count, count >= most / smallPart || !isOneRow() ? &spare : nullptr);
    copy(room.part({}, {count, 1, 1, 1}), elements_.region);
  }

  void handOver() const {
    StreamImpl& stream = *elements_.stream;
    stream.pushed = count_;
    if (isOneRow()) return stream.takeElementsOf(*packed_.impl());
    stream.allocate(*threads_.device, type_, threads_.rank, shape_);
    copy(packed_.impl()->region(), stream.elements.flattened());
  }

private:
  bool isOneRow() const { return threads_.rank == 1 || elements_.stream->takesPushesInOneRow; }

  Region makeCounts(unsigned rank, const Extent& shape, Storage::Kind kind = Storage::Kind::Zeros) {
    counts_ = makeStream(*threads_.device, ElementType(brook::BR_FORMAT_UINT_1), rank, shape, kind);
    return counts_.impl()->region();
  }

  brook::StreamData makePacked(std::uint32_t length) const {
    return makeStream(*threads_.device, type_, 1, {length, 1, 1, 1}, Storage::Kind::Scratch);
  }

  std::uint32_t countAt(std::uint32_t index) const {
    const Region& counts = counts_.impl()->region();
    std::uint32_t count = 0;
    startDownload(counts.part({index}, unitShape), &count);
    finishIntact(*counts.storage);
    return count;
  }

  /// In the start of `spare`, if that is not null.
  void makeRoom(Call& call, std::uint32_t count, const brook::StreamData* spare = nullptr) {
    count_ = count;
    const unsigned outermost = isOneRow() ? 0 : threads_.rank - 1;
    shape_ = isOneRow() ? unitShape : threads_.shape;
    shape_[outermost] = 1;
    shape_[outermost] = count == 0 ? 0 : (count - 1) / countOf(shape_) + 1;
    if (!isCountable(shape_))
      throw Failure(brook::BR_ERROR_NOT_SUPPORTED, "more than {} elements are pushed to {}", maxElements,
                    call.nameOf(elements_));

    const std::uint32_t length = countOf(shape_);
    packed_ = spare != nullptr ? *spare : makePacked(length);
    Region& whole = packed_.impl()->elements;
    whole = whole.part({}, {length, 1, 1, 1});
    elements_.region = whole.part({}, {count, 1, 1, 1});
    fillWithSentinels(whole.part({count}, {length - count, 1, 1, 1}));
  }

  Argument& positions_;
  Argument& elements_;
  const Threads& threads_;
  ElementType type_;
  brook::StreamData counts_{nullptr}, packed_;
  Extent shape_{};
  std::uint32_t count_ = 0;
};

/// Leaves the call's arguments, and every stream but the positions, as they were.
void countPushes(Call& call, const brook::ArgumentInfo* info) {
  const std::vector<Argument> arguments(call.arguments().begin(), call.arguments().end());
  // A kernel that reads its scatters stores to them while it counts, too.
  const std::span<const brook::PassData> passes = call.descriptor().passes();
  const bool storesToScatters = !passes.empty() && (!passes.front().scatters.empty() ||
                                                    std::ranges::any_of(passes.front().uavs, &UavBinding::rank));
  const bool isSource = !call.find(Role::Output)->region.device().info().runsShaders;
  for (Argument& argument : call.arguments()) {
    const bool isStored = isSource || (argument.role == Role::Scatter && storesToScatters);
    if (argument.isWritten() && !argument.isVout && isStored) call.substituteCopy(argument);
  }
  runMap(call, info, true);
  std::ranges::copy(arguments, call.arguments().begin());
}

bool suitsTiles(Call& call, const Threads& threads, const brook::ArgumentInfo* info) {
  const bool hasOwnDomain = info != nullptr && (info->startExecDomain != nullptr || info->domainDimension != nullptr);
  return call.descriptor().grouped && tiledTechniqueFor(call.descriptor(), threads.device->device) != nullptr &&
         !hasOwnDomain && countOf(threads.shape) != 0 && areStreamsInStep(call, {{}, threads.shape});
}

/// Groups count on any device, since that is where a CPU gains by its vectors.
void pushInTiles(Call& call, Vout& vout, const Threads& threads) {
  const device::Device& device = threads.device->device;
  const brook::TechniqueData &counting = *call.descriptor().grouped,
                             &pushing = *tiledTechniqueFor(call.descriptor(), device);
  const std::uint32_t count = countOf(threads.shape);
  const Argument& leading = *call.find(Role::Output);
  const auto push = [&](std::uint32_t tileLength, std::uint32_t flags) {
    Dispatch dispatch = inTiles(call.code, pushing, leading, {{}, threads.shape}, tileLength);
    if (pushing.passes.back().pushesAtMostOnce) steer(dispatch, flags);
    launch(call, dispatch);
  };
  if (pushing.passes.back().pushesAtMostOnce && takesSinglePass(pushing, device) && vout.canSpareRoom()) {
    const std::uint32_t round = pushing.roundLength;
    return vout.pushInSinglePass(call, (count - 1) / round + 1, [&] { push(round, tiles::SinglePass); });
  }
  const std::uint32_t tileLength = tileLengthFor(TileWork::Scan, counting, device, count);
  vout.countByTile((count - 1) / tileLength + 1);
  launch(call, inTiles(call.code, counting, leading, {{}, threads.shape}, tileLength, true));
  vout.startByTile(call);
  push(tileLength, 0);
}

}  // namespace

Box runWithVout(Call& call, const brook::ArgumentInfo* info) {
  const Threads threads = threadsOf(call);
  const std::span<Argument> arguments = call.arguments();
  std::vector<Vout> vouts;
  for (std::size_t i = 0; i < arguments.size(); ++i)
    if (arguments[i].isVout && arguments[i].role == Role::Output)
      vouts.emplace_back(arguments[i], arguments[i + 1], threads);

  Box domain{{}, threads.shape};
  if (suitsTiles(call, threads, info)) {
    pushInTiles(call, vouts.front(), threads);
  } else {
    for (Vout& vout : vouts) vout.countByThread();
    countPushes(call, info);
    for (Vout& vout : vouts) vout.startByThread(call);
    domain = runMap(call, info);
  }
  for (const Vout& vout : vouts) vout.handOver();
  return domain;
}

}  // namespace brcc::runtime
