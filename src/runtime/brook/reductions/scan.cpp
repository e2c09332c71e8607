// How a scan runs. Where a group may wait for others, it takes one launch, in which each tile looks back for its carry:
// the fold of all that precedes it. Elsewhere a reduction first gives the total of each tile, and the scan of those
// gives the carries. Without a tiled technique, the scan is made of reductions of pairs, as in Blelloch's "Prefix sums
// and their applications".
#include "runtime/brook/reductions/scan.h"

#include <algorithm>
#include <bit>

#include "runtime/brook/calls/tiles.h"
#include "runtime/brook/reductions/folding.h"
#include "runtime/brook/streams/transfer.h"

namespace brcc::runtime {
namespace {

namespace tiles = signature::tiles;

// A run is a region of rank 1.
Extent sized(std::uint32_t length) { return {length, 1, 1, 1}; }
std::uint32_t lengthOf(const Region& run) { return run.shape[0]; }
Region slice(const Region& run, std::uint32_t from, std::uint32_t length, std::int32_t step = 1) {
  return {run.storage, 1, sized(length), {step, 1, 1, 1}, run.first + from};
}

class Scanner {
public:
  /// `first` is that of an exclusive scan, or null.
  Scanner(Call& call, const FoldKernels& kernels, const void* first)
      : call_(call),
        kernels_(kernels),
        first_(first),
        output_(*call.find(Role::Reduce)),
        model_(output_.region),
        isSequential_(kernels.forElements.descriptor->order == signature::Order::Sequential) {}

  /// Both are dense.
  void run(const Region& from, const Region& to) {
    if (const brook::TechniqueData* tiled = tiledTechnique()) return byTiles(*tiled, from, to);
    if (!kernels_.mapsElements()) return byReductions(from, to);
    const Region mapped = temporary(lengthOf(from));
    foldInto(mapped, from, 1);
    Scanner(call_, kernels_.afterMapping(), first_).run(mapped, to);
  }

  /// Each line is a tile without a carry, unless that would leave the device idle.
  void runInLines(const Region& from, const Region& to, std::uint32_t length) {
    constexpr std::uint32_t enoughLines = 64, shortLine = 1 << 14;
    const std::uint32_t lines = lengthOf(from) / length;
    const brook::TechniqueData* tiled = tiledTechnique();
    if (tiled == nullptr || (lines < enoughLines && length > shortLine)) {
      for (std::uint32_t line = 0; line < lines; ++line)
        Scanner(call_, kernels_, first_).run(slice(from, line * length, length), slice(to, line * length, length));
      return;
    }
    const Region carries = temporary(lines);
    if (first_ != nullptr) fill(carries, first_);
    scanTiles(*tiled, from, to, carries, length, tiles::Apart);
  }

private:
  const brook::TechniqueData* tiledTechnique() const {
    const brook::KernelDescData& kernel = *kernels_.forElements.descriptor;
    if (!isSequential_) return tiledTechniqueFor(kernel, model_.device());
    return kernel.serial && model_.device().info().runsGeneralShaders() ? &*kernel.serial : nullptr;
  }

  Region temporary(std::uint32_t length) { return call_.temporary(model_, 1, sized(length)); }

  void foldInto(const Region& totals, const Region& from, std::uint32_t factor) {
    // A fold binds no carries, whose length would otherwise call for its translated shader.
    call_.arguments().back().region = slice(totals, 0, 1);
    foldBlocks(call_, kernels_, slice(from, 0, lengthOf(totals) * factor), totals, sized(factor));
  }

  Region carriesFor(std::uint32_t tileCount) {
    const Region carries = temporary(tileCount);
    if (first_ != nullptr) fill(slice(carries, 0, 1), first_);
    return carries;
  }

  void byTiles(const brook::TechniqueData& technique, const Region& from, const Region& to) {
    if (lengthOf(from) > technique.roundLength && takesSinglePass(technique, model_.device()))
      return scanTiles(technique, from, to, carriesFor(1), technique.roundLength, tiles::SinglePass);
    // How reals are grouped changes their rounding, so that must not depend on the number of cores.
    const TileWork work =
        std::ranges::any_of(model_.type().fields, &Field::isReal) ? TileWork::ScanOfReals : TileWork::Scan;
    const std::uint32_t tileLength =
        isSequential_ ? lengthOf(from) : tileLengthFor(work, technique, model_.device(), lengthOf(from));
    const std::uint32_t tileCount = (lengthOf(from) - 1) / tileLength + 1;
    const Region carries = carriesFor(tileCount);
    if (tileCount > 1) {
      const Region totals = slice(carries, 1, tileCount - 1), known = first_ != nullptr ? carries : totals;
      foldInto(totals, from, tileLength);
      Scanner(call_, kernels_.afterMapping(), nullptr).run(known, known);
    }
    scanTiles(technique, from, to, carries, tileLength, 0);
  }

  void scanTiles(const brook::TechniqueData& technique, const Region& from, const Region& to, const Region& carries,
                 std::uint32_t tileLength, std::uint32_t flags) {
    call_.find(Role::Input)->region = from;
    output_.region = to;
    call_.arguments().back().region = carries;
    Dispatch dispatch = inTiles(kernels_.forElements, technique, output_, {{}, from.shape}, tileLength);
    if (first_ != nullptr) flags |= tiles::Exclusive;
    dispatch.control[2] = flags;
    if (technique.roundLength == 1) return launch(call_, dispatch);
    // Short tiles have short rounds, in few sizes since each is compiled. A thread's items are odd in number.
    constexpr std::uint32_t threads = signature::threadsOfGroupedTile;
    const std::uint32_t needed = (std::min(tileLength, lengthOf(from)) - 1) / threads + 1;
    steer(dispatch, flags, std::min(std::bit_ceil(needed + 1) - 1, technique.roundLength / threads));
    launchWithGroupWords(dispatch, (flags & tiles::SinglePass) != 0 ? (lengthOf(from) - 1) / tileLength + 1 : 0);
  }

  void launchWithGroupWords(const Dispatch& dispatch, std::uint32_t tilesThatLookBack) {
    constexpr std::uint32_t zero = 0;
    std::uint32_t elementWords = 0;
    for (const Field& field : model_.type().fields) elementWords += field.format.lanes;
    const std::uint32_t count = tiles::wordsOfLookBack(tilesThatLookBack, elementWords);
    Storage words(model_.device(), ElementType(brook::BR_FORMAT_UINT_1), count, Storage::Kind::Scratch);
    Argument& place = call_.arguments().last(2).front();
    place = {.role = Role::Gather, .region = Region::dense(words, 1, sized(count))};
    if (tilesThatLookBack != 0) fill(place.region, &zero);
    launch(call_, dispatch);
    place = {Role::Constant};
  }

  void byReductions(const Region& from, const Region& to) {
    const auto scan = isSequential_ ? &Scanner::oneByOne : &Scanner::inPairs;
    if (first_ == nullptr) return (this->*scan)(from, to);
    const Region shifted = temporary(lengthOf(from));
    upload(first_, slice(shifted, 0, 1));
    copy(slice(from, 0, lengthOf(from) - 1), slice(shifted, 1, lengthOf(from) - 1));
    (this->*scan)(shifted, to);
  }

  void oneByOne(const Region& from, const Region& to) {
    copy(from, to);
    const Region total = temporary(1);
    for (std::uint32_t i = 1; i < lengthOf(to); ++i) {
      foldInto(total, slice(to, i - 1, 2), 2);
      copy(total, slice(to, i, 1));
    }
  }

  /// The scan of the pairs gives every second result, and one more fold each of the others.
  void inPairs(const Region& from, const Region& to) {
    copy(slice(from, 0, 1), slice(to, 0, 1));
    if (lengthOf(from) == 1) return;
    const Region odd = temporary(lengthOf(from) / 2);
    foldInto(odd, from, 2);
    inPairs(odd, odd);
    if (const std::uint32_t count = (lengthOf(from) - 1) / 2; count != 0) {
      const Region operands = temporary(2 * count), even = temporary(count);
      copy(slice(odd, 0, count), slice(operands, 0, count, 2));
      copy(slice(from, 2, count, 2), slice(operands, 1, count, 2));
      foldInto(even, operands, 2);
      copy(even, slice(to, 2, count, 2));
    }
    copy(odd, slice(to, 1, lengthOf(odd), 2));
  }

  Call& call_;
  const FoldKernels kernels_;
  const void* first_;
  Argument& output_;
  const Region model_;
  const bool isSequential_;
};

void requireAlike(Call& call, const Argument& input, const Argument& output) {
  if (input.region.type() != output.region.type())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} and {} have different types", call.nameOf(input),
                  call.nameOf(output));
  if (input.region.shape != output.region.shape)
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} has size {}, but {} has size {}; a scan needs them alike",
                  call.nameOf(input), input.region.shapeText(), call.nameOf(output), output.region.shapeText());
}

/// An inclusive scan reads each element of its input before it writes that of its result.
bool overwritesWhatItReads(Call& call, const Region& result, bool isInclusive) {
  return std::ranges::any_of(call.arguments(), [&](const Argument& argument) {
    if (!argument.isRead() || !argument.region.overlaps(result)) return false;
    return argument.role != Role::Input || !argument.region.coincidesWith(result) || !isInclusive;
  });
}

}  // namespace

void runScan(Call& call, const void* first) {
  if (call.find(Role::Input) == nullptr || call.find(Role::Reduce) == nullptr)
    throw Failure(brook::BR_ERROR_KERNEL, "a scan needs an input stream and a stream for its results");
  // The group words and the carries of the tiles are two more arguments. A constant keeps the place of the first.
  call.pushConstant(nullptr);
  call.pushStream(Role::Gather, call.find(Role::Reduce)->stream);
  Argument &input = *call.find(Role::Input), &output = *call.find(Role::Reduce);
  const Region result = output.region;
  requireAlike(call, input, output);
  if (result.isEmpty()) return;

  if (!input.region.isUnbroken())
    call.tookSlowPath(input, "has gaps that the shader cannot step over, so it is copied");
  if (!input.region.isDense()) call.substituteCopy(input);
  if (!result.isDense() || overwritesWhatItReads(call, result, first == nullptr)) {
    if (result.storage->isOnDevice())
      call.tookSlowPath(output, "has gaps or overwrites what the scan reads, so it is written apart");
    output.region = call.temporary(result, result.rank, result.shape);
  }
  const Region results = output.region;
  Scanner scanner(call, FoldKernels::of(call, input), first);
  const std::uint32_t length = input.stream->scannedLength;
  length != 0 ? scanner.runInLines(input.region.flattened(), results.flattened(), length)
              : scanner.run(input.region.flattened(), results.flattened());
  copy(results, result);
}

}  // namespace brcc::runtime
