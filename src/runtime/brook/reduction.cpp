#include "runtime/brook/reduction.h"

#include <algorithm>
#include <bit>

#include "runtime/brook/launch.h"
#include "runtime/brook/map.h"
#include "runtime/brook/transfer.h"

namespace brcc::runtime {
namespace {

// A thread folds between these many elements: enough to make launches few, and few enough to keep rounding small.
constexpr std::uint32_t shortestFold = 64;
constexpr std::uint32_t longestFold = 256;

/// One launch over a run of elements, which gives `blocks` rows of `width` results. Each thread folds `fold` elements.
/// What does not fill a block is carried over as it is.
struct RunPlan {
  std::uint32_t width, fold, blocks;
  /// Otherwise a thread folds a column, so that neighbouring threads read neighbouring elements, which is faster.
  bool foldsNeighbours;

  RunPlan(std::uint32_t count, const device::DeviceInfo& device, bool keepsOrder) : foldsNeighbours(keepsOrder) {
    // A CPU reads memory in order if it runs a whole row's threads at once, and with AVX2 it runs 32.
    const std::uint32_t preferredWidth = device.isGpu ? 256 : 32;
    const std::uint32_t wantedFold = std::clamp(count / device.parallelThreads, shortestFold, longestFold);
    const std::uint32_t leastRowLength = (count - 1) / device.maxHeight + 1;
    width = std::max(std::min(preferredWidth, std::bit_floor(std::max(count / wantedFold, 1U))),
                     foldsNeighbours ? (leastRowLength - 1) / wantedFold + 1 : leastRowLength);
    const std::uint32_t rows = count / width;
    blocks = (rows - 1) / wantedFold + 1;
    fold = rows / blocks;
  }

  Extent factor() const { return foldsNeighbours ? Extent{fold, 1, 1, 1} : Extent{1, fold, 1, 1}; }
  std::uint32_t folded() const { return width * fold * blocks; }
  std::uint32_t results() const { return width * blocks; }
};

/// The largest divisor of `factor` that one thread should fold, or its smallest if all are longer.
std::uint32_t foldOf(std::uint32_t factor) {
  if (factor <= longestFold) return factor;
  for (std::uint32_t divisor = longestFold; divisor > 1; --divisor)
    if (factor % divisor == 0) return divisor;
  for (std::uint32_t divisor = longestFold + 1; divisor <= factor / divisor; ++divisor)
    if (factor % divisor == 0) return divisor;
  return factor;
}

Surface rectangleOf(const Region& run, std::uint32_t width, std::uint32_t height) {
  return {run.storage, run.first(), width, height, width, {width, height, 1, 1}, false};
}

class Reduction {
public:
  Reduction(Call& call, Argument& input, Argument& output)
      : call_(call),
        input_(input),
        output_(output),
        device_(input.region.storage->device()),
        keepsOrder_(call.descriptor().keepsOrder) {}

  void run(Region source, const Region& target, Extent factor) {
    if (factor == unitShape) return copy(source, target);
    if (countOf(target.shape) == 1) return foldAll(source, target);
    while (factor != unitShape) {
      const Extent step = keepsOrder_ ? nextStepInOrder(factor) : nextStep(factor);
      Extent shape{};
      for (unsigned i = 0; i < maxRank; ++i) {
        factor[i] /= step[i];
        shape[i] = source.shape[i] / step[i];
      }
      const Region next = factor == unitShape ? target : call_.temporary(source, source.rank(), shape);
      fold(source.surface(), next.surface(), step);
      source = next;
    }
  }

private:
  /// Outer dimensions go first, while neighbouring threads still read neighbouring elements.
  static Extent nextStep(const Extent& factor) {
    Extent step = unitShape;
    for (unsigned i = maxRank; i-- != 0;) {
      const std::size_t length = countOf(step);
      if (length > 1 && length * factor[i] > longestFold) break;
      step[i] = foldOf(factor[i]);
      if (step[i] != factor[i]) break;
    }
    return step;
  }

  /// One dimension at a time, from the innermost, since a shader walks its block column by column.
  static Extent nextStepInOrder(const Extent& factor) {
    const std::size_t innermost = std::ranges::find_if(factor, [](std::uint32_t f) { return f != 1; }) - factor.begin();
    Extent step = unitShape;
    step[innermost] = foldOf(factor[innermost]);
    return step;
  }

  void foldAll(Region source, const Region& target) {
    if (!source.isUnbroken()) source = call_.copyOf(source);
    std::uint32_t count = countOf(source.shape);
    while (count > longestSerialFold) {
      const RunPlan plan(count, device_.info(), keepsOrder_);
      const Extent factor = plan.factor();
      const std::uint32_t carried = count - plan.folded();
      count = plan.results() + carried;
      const Region next = call_.temporary(source, 1, {count, 1, 1, 1});
      fold(rectangleOf(source, plan.width * factor[0], plan.blocks * factor[1]),
           rectangleOf(next, plan.width, plan.blocks), factor);
      copyRun(source, plan.folded(), next, plan.results(), carried);
      source = next;
    }
    fold(rectangleOf(source, 1, count), rectangleOf(target, 1, 1), {1, count, 1, 1});
  }

  void fold(const Surface& source, const Surface& target, const Extent& factor) {
    input_.surface = source;
    output_.surface = target;
    launch(call_, output_, {{}, target.shape}, factor);
  }

  Call& call_;
  Argument& input_;
  Argument& output_;
  device::Device& device_;
  bool keepsOrder_;
};

/// The specification folds `<H, W>` to `<H>` row by row. AMD's runtime lines up x with x, and programs ran on that.
std::optional<std::string> adviceOnRows(const Region& input, const Region& output) {
  if (output.rank() >= input.rank() || countOf(output.shape) == 1) return std::nullopt;
  const unsigned dropped = input.rank() - output.rank();
  Extent rows = unitShape;
  for (unsigned i = 0; i < output.rank(); ++i) {
    if (output.shape[i] != input.shape[i + dropped]) return std::nullopt;
    rows[i + dropped] = output.shape[i];
  }
  return fmt::format(
      "a result of lower rank lines up with x, as on AMD's runtime; to fold each row, as the "
      "specification says, give it the size {}",
      toText(rows, input.rank()));
}

Extent factorOf(Call& call, const Argument& input, const Argument& output) {
  const Region &from = input.region, &to = output.region;
  Extent factor{};
  for (unsigned i = 0; i < maxRank; ++i) {
    factor[i] = from.shape[i] / to.shape[i];
    if (from.shape[i] % to.shape[i] == 0) continue;
    const std::optional<std::string> advice = adviceOnRows(from, to);
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} has size {}, which is not a multiple of that of {}, {}{}",
                  call.nameOf(input), from.shapeText(), call.nameOf(output), to.shapeText(),
                  advice ? "; " + *advice : "");
  }
  if (!from.storage->device().info().reportsMistakes) return factor;
  if (const std::optional<std::string> advice = adviceOnRows(from, to))
    call.note("rows", fmt::format("{} is reduced to {}: {}", from.shapeText(), to.shapeText(), *advice));
  return factor;
}

bool isReadByCall(Call& call, const Region& region) {
  return std::ranges::any_of(call.arguments(), [&](const Argument& argument) {
    return argument.isRead() && argument.region.overlaps(region);
  });
}

}  // namespace

void runReduction(Call& call) {
  Argument *input = call.find(Role::Input), *output = call.find(Role::Reduce);
  if (output == nullptr) output = call.find(Role::ReduceToValue);
  if (input == nullptr || output == nullptr)
    throw Failure(brook::BR_ERROR_KERNEL, "a reduction needs an input stream and a reduce argument");
  if (input->region.storage->type() != output->region.storage->type())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} and {} have different types", call.nameOf(*input),
                  call.nameOf(*output));
  // The stub goes on to copy its stream to the user's variable, which a fold of nothing must leave alone.
  if (input->region.isEmpty() && output->role == Role::ReduceToValue) output->stream->elements.shape[0] = 0;
  if (input->region.isEmpty() || output->region.isEmpty()) return;
  const Extent factor = factorOf(call, *input, *output);

  // The stub of a reduction to a scalar makes its result on the thread's device, which may not be the input's.
  const Region result = output->region;
  if (&result.storage->device() != &input->region.storage->device() || !result.hasSurface() ||
      isReadByCall(call, result))
    output->region = call.temporary(input->region, result.rank(), result.shape);
  for (Argument& argument : call.arguments())
    if (argument.isStream()) placeArgument(call, argument, *input);

  Reduction(call, *input, *output).run(input->region, output->region, factor);
  if (output->region != result) copy(output->region, result);
}

}  // namespace brcc::runtime
