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
/// One thread folds this many faster than another launch would.
constexpr std::uint32_t serialLimit = 128;

/// One launch over a run of elements, seen as `width` columns. Each thread folds `fold` elements of a column, so that
/// neighbouring threads read neighbouring elements. What does not fill a block is carried over as it is.
struct ColumnPlan {
  std::uint32_t width, fold, blocks;

  ColumnPlan(std::uint32_t count, const device::DeviceInfo& device) {
    // A CPU reads memory in order if it runs a whole row's threads at once, and with AVX2 it runs 32.
    const std::uint32_t preferredWidth = device.isGpu ? 256 : 32;
    const std::uint32_t wantedFold = std::clamp(count / device.parallelThreads, shortestFold, longestFold);
    width = std::max(std::min(preferredWidth, std::bit_floor(std::max(count / wantedFold, 1U))),
                     (count - 1) / device.maxHeight + 1);
    const std::uint32_t rows = count / width;
    blocks = (rows - 1) / wantedFold + 1;
    fold = rows / blocks;
  }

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
      : call_(call), input_(input), output_(output), device_(input.region.storage->device()) {}

  void run(Region source, const Region& target, Extent factor) {
    if (factor == unitShape) return copy(source, target);
    if (countOf(target.shape) == 1) return foldAll(source, target);
    while (factor != unitShape) {
      const Extent step = nextStep(factor);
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

  void foldAll(Region source, const Region& target) {
    if (!source.isUnbroken()) {
      const Region packed = call_.temporary(source, source.rank(), source.shape);
      copy(source, packed);
      source = packed;
    }
    std::uint32_t count = countOf(source.shape);
    while (count > serialLimit) {
      const ColumnPlan plan(count, device_.info());
      const std::uint32_t carried = count - plan.folded();
      count = plan.results() + carried;
      const Region next = call_.temporary(source, 1, {count, 1, 1, 1});
      fold(rectangleOf(source, plan.width, plan.fold * plan.blocks), rectangleOf(next, plan.width, plan.blocks),
           {1, plan.fold, 1, 1});
      if (carried != 0) copyRun(source, plan.folded(), next, plan.results(), carried);
      source = next;
    }
    fold(rectangleOf(source, 1, count), rectangleOf(target, 1, 1), {1, count, 1, 1});
  }

  void copyRun(const Region& source, std::size_t from, const Region& target, std::size_t to, std::size_t count) {
    const std::vector<Field>& fields = source.storage->type().fields;
    for (unsigned field = 0; field < fields.size(); ++field) {
      const std::size_t bytes = fields[field].format.bytes();
      device_.copy(
          source.storage->buffer(field), target.storage->buffer(field),
          {.rowBytes = count * bytes, .sourceOffset = (source.first() + from) * bytes, .targetOffset = to * bytes});
    }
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
};

Extent factorOf(Call& call, const Argument& input, const Argument& output) {
  Extent factor{};
  for (unsigned i = 0; i < maxRank; ++i) {
    if (input.region.shape[i] % output.region.shape[i] != 0)
      throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} has size {}, which is not a multiple of that of {}, {}",
                    call.nameOf(input), input.region.shapeText(), call.nameOf(output), output.region.shapeText());
    factor[i] = input.region.shape[i] / output.region.shape[i];
  }
  return factor;
}

}  // namespace

void runReduction(Call& call) {
  Argument *input = call.find(Role::Input), *output = call.find(Role::Reduce);
  if (input == nullptr || output == nullptr)
    throw Failure(brook::BR_ERROR_KERNEL, "a reduction needs an input stream and a reduce argument");
  if (input->region.storage->type() != output->region.storage->type())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} and {} have different types", call.nameOf(*input),
                  call.nameOf(*output));
  call.requireElements();
  const Extent factor = factorOf(call, *input, *output);

  // The stub of a reduction to a scalar makes its result on the thread's device, which may not be the input's.
  const Region result = output->region;
  if (&result.storage->device() != &input->region.storage->device() || !result.hasSurface() ||
      result.overlaps(input->region))
    output->region = call.temporary(input->region, result.rank(), result.shape);
  for (Argument& argument : call.arguments())
    if (argument.isStream()) placeArgument(call, argument, *input);

  Reduction(call, *input, *output).run(input->region, output->region, factor);
  if (output->region != result) copy(output->region, result);
}

}  // namespace brcc::runtime
