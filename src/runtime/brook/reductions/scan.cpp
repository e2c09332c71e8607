#include "runtime/brook/reductions/scan.h"

#include <algorithm>
#include <utility>

#include "runtime/brook/calls/launch.h"
#include "runtime/brook/calls/map.h"
#include "runtime/brook/calls/technique.h"
#include "runtime/brook/calls/tiles.h"
#include "runtime/brook/reductions/folding.h"
#include "runtime/brook/streams/transfer.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

/// Elements that follow each other in a storage, whatever its shape.
class Run {
public:
  explicit Run(const Region& unbroken) : region_(unbroken) { region_.shape = sized(countOf(unbroken.shape)); }

  const Region& region() const { return region_; }
  std::uint32_t length() const { return region_.shape[0]; }
  Run part(std::uint32_t from, std::uint32_t length) const { return Run(region_.part({from}, sized(length))); }
  Rows everyNth(std::uint32_t step, std::uint32_t from) const {
    return {region_.storage, region_.first() + from, step};
  }
  void copyTo(const Run& target) const {
    if (target.region_ != region_) copyRun(region_, target.region_, length());
  }

  static Extent sized(std::uint32_t length) { return {length, 1, 1, 1}; }

private:
  Region region_;
};

class Scanner {
public:
  Scanner(Call& call, Argument& input, Argument& output)
      : call_(call),
        input_(input),
        output_(output),
        model_(output.region),
        device_(model_.storage->device()),
        isSequential_(call.descriptor().order == Order::Sequential),
        parts_(call, input) {}

  void run(const Run& from, const Run& to) {
    if (tiledTechnique() != nullptr) return inTiles(from, to);
    if (!parts_.mapsOperands()) return byReductions(from, to);
    const Run mapped = temporary(from.length());
    foldInto(mapped, from, 1);
    parts_.take(Operands::PartialResults);
    run(mapped, to);
  }

private:
  using Operands = ReductionParts::Operands;

  const brook::TechniqueData* tiledTechnique() const {
    const brook::KernelDescData& kernel = call_.descriptor();
    if (!isSequential_) return tiledTechniqueFor(kernel, device_);
    return kernel.serial && !runsAsSource(device_) ? &*kernel.serial : nullptr;
  }

  /// How reals are grouped changes their rounding, so that must not depend on the number of cores.
  std::uint32_t tileLengthOf(std::uint32_t count) const {
    if (isSequential_) return count;
    const bool rounds = std::ranges::any_of(model_.storage->type().fields, &Field::isReal);
    return tileLengthFor(rounds ? TileWork::ScanOfReals : TileWork::Scan, *tiledTechnique(), device_, count);
  }

  Run temporary(std::uint32_t length) { return Run(call_.temporary(model_, 1, Run::sized(length))); }

  void foldInto(const Run& totals, const Run& from, std::uint32_t factor) {
    input_.region = from.part(0, totals.length() * factor).region();
    output_.region = totals.region();
    // A fold binds no carries, whose length would otherwise call for its translated shader.
    call_.arguments().back().surface = model_.part({}, Run::sized(1)).asOneRow();
    foldBlocks(call_, parts_, input_, output_, Run::sized(factor));
  }

  /// The caller's element may be gone once the call returns.
  void startWithFirst(const Run& run) {
    upload(call_.scan->first, run.part(0, 1).region());
    run.region().storage->wait();
  }

  /// Folds each tile, scans those totals, and then scans each tile from its carry.
  void inTiles(const Run& from, const Run& to) {
    const std::uint32_t tileLength = tileLengthOf(from.length());
    const std::uint32_t tiles = (from.length() - 1) / tileLength + 1;
    const Run carries = temporary(tiles);
    const bool isExclusive = call_.scan->first != nullptr;
    if (isExclusive) startWithFirst(carries);
    if (tiles > 1) {
      const Run totals = carries.part(1, tiles - 1), known = isExclusive ? carries : totals;
      const Operands operands = parts_.mapsOperands() ? Operands::Elements : Operands::PartialResults;
      foldInto(totals, from, tileLength);
      const Scan asked = std::exchange(*call_.scan, {});
      parts_.take(Operands::PartialResults);
      run(known, known);
      parts_.take(operands);
      call_.scan = asked;
    }
    for (const auto& [argument, run] :
         {std::pair(&input_, from), {&output_, to}, {&call_.arguments().back(), carries}}) {
      argument->region = run.region();
      argument->surface = run.region().folded();
    }
    launchTiles(call_, output_, *tiledTechnique(), {{}, from.region().shape}, tileLength);
  }

  void byReductions(const Run& from, const Run& to) {
    const auto scan = isSequential_ ? &Scanner::oneByOne : &Scanner::inPairs;
    if (call_.scan->first == nullptr) return (this->*scan)(from, to);
    const Run shifted = temporary(from.length());
    startWithFirst(shifted);
    from.part(0, from.length() - 1).copyTo(shifted.part(1, from.length() - 1));
    (this->*scan)(shifted, to);
  }

  void oneByOne(const Run& from, const Run& to) {
    from.copyTo(to);
    const Run total = temporary(1);
    for (std::uint32_t i = 1; i < to.length(); ++i) {
      foldInto(total, to.part(i - 1, 2), 2);
      total.copyTo(to.part(i, 1));
    }
  }

  /// The scan of the pairs gives every second result, and one more fold each of the others.
  void inPairs(const Run& from, const Run& to) {
    from.part(0, 1).copyTo(to.part(0, 1));
    if (from.length() == 1) return;
    const Run odd = temporary(from.length() / 2);
    foldInto(odd, from, 2);
    inPairs(odd, odd);
    if (const std::uint32_t count = (from.length() - 1) / 2; count != 0) {
      const Run operands = temporary(2 * count), even = temporary(count);
      copyRows(odd.everyNth(1, 0), operands.everyNth(2, 0), 1, count);
      copyRows(from.everyNth(2, 2), operands.everyNth(2, 1), 1, count);
      foldInto(even, operands, 2);
      copyRows(even.everyNth(1, 0), to.everyNth(2, 2), 1, count);
    }
    copyRows(odd.everyNth(1, 0), to.everyNth(2, 1), 1, odd.length());
  }

  Call& call_;
  Argument& input_;
  Argument& output_;
  const Region model_;
  const device::Device& device_;
  const bool isSequential_;
  ReductionParts parts_;
};

void requireAlike(Call& call, const Argument& input, const Argument& output) {
  if (input.region.storage->type() != output.region.storage->type())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} and {} have different types", call.nameOf(input),
                  call.nameOf(output));
  if (input.region.shape != output.region.shape)
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} has size {}, but {} has size {}; a scan needs them alike",
                  call.nameOf(input), input.region.shapeText(), call.nameOf(output), output.region.shapeText());
}

/// An inclusive scan reads each element of its input before it writes that of its result.
bool overwritesWhatItReads(Call& call, const Region& result) {
  return std::ranges::any_of(call.arguments(), [&](const Argument& argument) {
    const bool isInStep = argument.role == Role::Input && argument.region == result && call.scan->first == nullptr;
    return argument.isRead() && argument.region.overlaps(result) && !isInStep;
  });
}

}  // namespace

void runScan(Call& call) {
  if (call.find(Role::Input) == nullptr || call.find(Role::Reduce) == nullptr)
    throw Failure(brook::BR_ERROR_KERNEL, "a scan needs an input stream and a stream for its results");
  // The carries of the tiles are one more argument.
  const Argument& pushed = *call.find(Role::Reduce);
  const Region result = pushed.region;
  call.pushStream(Role::Reduce, pushed.stream);
  call.arguments().back().region = result;

  Argument &input = *call.find(Role::Input), &output = *call.find(Role::Reduce);
  requireAlike(call, input, output);
  if (result.isEmpty()) return;
  if (!input.region.isUnbroken()) {
    profile::tookSlowPath("a sub-stream has gaps that the shader cannot step over, so it is copied");
    call.substituteCopy(input);
  }
  if (!result.isUnbroken() || overwritesWhatItReads(call, result)) {
    profile::tookSlowPath("the results of a scan have gaps or overwrite what it reads, so they are written apart");
    output.region = call.temporary(result, result.rank(), result.shape);
  }
  for (Argument& argument : call.arguments().first(call.arguments().size() - 1))
    if (argument.isStream()) placeArgument(call, argument, input);
  call.arguments().back().surface = output.surface;

  const Region results = output.region;
  Scanner(call, input, output).run(Run(input.region), Run(results));
  copy(results, result);
}

}  // namespace brcc::runtime
