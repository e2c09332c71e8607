// How a reduction runs.
//
// Each axis of the input splits into a part that is folded and a part that is kept: for the sums of a matrix's rows, x
// is folded and y is kept. Axes that continue each other in memory are joined. The folded axes are then taken one at a
// time, innermost first. Along such an axis the elements form *lines*, each of which becomes one result.
//
// A long line takes several *steps*, each a launch that leaves a shorter line of partial results; fold_plan.h chooses
// them. Steps keep the order of the elements, unless the reduction is commutative. A general shader does a step in one
// launch, whatever the strides. A Radeon's needs rectangles, and what does not fill a block is carried over by a copy.
//
// The order of the folds depends on the shapes, the strides and the kind of device alone, so it is the same on every
// run.
#include "runtime/brook/reductions/folding.h"

#include <algorithm>

#include "runtime/brook/calls/surfaces.h"
#include "runtime/brook/calls/tiles.h"
#include "runtime/brook/reductions/fold_plan.h"
#include "runtime/brook/streams/transfer.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

using signature::Order;

/// A smaller launch is not worth a shader of its own.
constexpr std::size_t threadsWorthFixing = 1024, elementsWorthFixing = 1 << 14;
/// One group folds this many elements as fast as two launches do.
constexpr std::uint32_t longestTile = 1 << 14;

struct Axis {
  std::uint32_t size;
  std::int32_t stride;
  bool isFolded = false;
};
using Axes = std::pmr::vector<Axis>;

/// Joins it to the last, if that is at `from` or later and it goes on where that ends.
void append(Axes& axes, const Axis& next, std::size_t from = 0) {
  const bool continues = axes.size() > from && axes.back().isFolded == next.isFolded &&
                         next.stride == std::int64_t{axes.back().stride} * axes.back().size;
  if (continues) axes.back().size *= next.size;
  if (!continues && next.size != 1) axes.push_back(next);
}

/// x runs along a line, and y and z choose the line. In the order of the results, the first `innerAxes` of those two
/// come before the line.
struct LineView {
  /// [slabs][length][width], from the start of a run.
  static LineView dense(const Region& run, const Lines& sizes) {
    const Strides strides = stridesOf({sizes.width, sizes.length, 1, 1});
    return {{run.storage, 3, {sizes.length, sizes.width, sizes.slabs, 1}, {strides[1], 1, strides[2]}, run.first},
            1,
            sizes};
  }

  /// Whether the elements of neighbouring lines follow each other, so that a row of threads can take several of each.
  bool canInterleave() const {
    return sizes.width == 1 ||
           (innerAxes == 1 && region.strides[1] == 1 && std::cmp_equal(region.strides[0], sizes.width));
  }

  Region region;
  unsigned innerAxes;
  Lines sizes;
};

class Folding {
public:
  Folding(Call& call, const FoldKernels& kernels)
      : call_(call),
        kernels_(kernels),
        input_(*call.find(Role::Input)),
        output_(*call.findResult()),
        device_(input_.region.device().info()),
        order_(input_.stream->isFoldedInOrder ? std::max(Order::Kept, kernels.forElements.descriptor->order)
                                              : kernels.forElements.descriptor->order),
        isGeneral_(generalTechniqueFor(call, kernels.forElements, input_) != nullptr &&
                   kernels.forPartials.descriptor->general) {}

  void run(Region source, const Region& target, const Extent& factor) {
    Axes axes = axesOf(source, factor);
    if (order_ == Order::Sequential && countOf(factor) > longestSerialFold)
      profile::tookSlowPath("the reduction is not associative, so one thread folds each result");
    if (foldsWholeBlocks(source, factor, std::ranges::count_if(axes, &Axis::isFolded)))
      return foldAsRadeon(source, target, factor);
    if ((!isGeneral_ && !source.isDense()) || !linesOf(source, axes))
      axes = axesOf(source = call_.copyOf(source), factor);
    ownRow_ = source.rank == 2 && source.isUnbroken() ? source.shape[0] : 0;
    for (bool isLast = false; !isLast;) {
      const LineView lines = *linesOf(source, axes);
      axes.erase(std::ranges::find_if(axes, &Axis::isFolded));
      isLast = std::ranges::none_of(axes, &Axis::isFolded);
      source = isLast ? target : temporary(std::size_t{lines.sizes.slabs} * lines.sizes.width);
      foldLines(lines, source);
      // The results are dense, in the order of the axes that are left.
      Axes left(call_.memory());
      for (std::int32_t stride = 1; const Axis& axis : axes)
        append(left, {axis.size, std::exchange(stride, stride * axis.size), axis.isFolded});
      axes = std::move(left);
    }
  }

private:
  Region temporary(std::size_t count) {
    return call_.temporary(input_.region, 1, {static_cast<std::uint32_t>(count), 1, 1, 1});
  }

  Axes axesOf(const Region& source, const Extent& factor) const {
    std::array<unsigned, maxRank> order{0, 1, 2, 3};
    if (order_ == Order::Free && factor == source.shape)
      std::ranges::sort(order, {}, [&](unsigned axis) { return std::pair(std::abs(source.strides[axis]), axis); });
    Axes axes(call_.memory());
    for (const unsigned axis : order) {
      append(axes, {factor[axis], source.strides[axis], true});
      append(axes, {source.shape[axis] / factor[axis], static_cast<std::int32_t>(source.strides[axis] * factor[axis])});
    }
    if (factor == unitShape) axes.insert(axes.begin(), {1, 1, true});
    return axes;
  }

  /// Along the innermost axis that is folded. Null if the others are more than two.
  std::optional<LineView> linesOf(const Region& source, const Axes& axes) const {
    const auto line = std::ranges::find_if(axes, &Axis::isFolded);
    LineView lines{
        {source.storage, 3, {line->size, 1, 1, 1}, {line->stride, 1, 1, 1}, source.first}, 0, {1, line->size, 1}};
    Axes others(call_.memory());
    for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
      if (axis == line) lines.innerAxes = others.size();
      if (axis != line) append(others, {axis->size, axis->stride}, lines.innerAxes);
      if (axis != line) (axis < line ? lines.sizes.width : lines.sizes.slabs) *= axis->size;
    }
    if (others.size() > 2) return std::nullopt;
    for (std::size_t i = 0; i < others.size(); ++i)
      std::tie(lines.region.shape[1 + i], lines.region.strides[1 + i]) = std::pair(others[i].size, others[i].stride);
    return lines;
  }

  /// A Radeon's shader folds a block of any shape in one thread: row by row if it is sequential, and else column by
  /// column.
  bool foldsWholeBlocks(const Region& source, const Extent& factor, std::size_t foldedAxes) const {
    if (order_ == Order::Sequential) return foldedAxes > 1 || !isGeneral_;
    const bool mayTakeColumns = order_ == Order::Free || kernels_.forElements.descriptor->isFromAmd();
    return foldedAxes > 1 && mayTakeColumns && countOf(factor) <= longestSerialFold && source.rank == 2 &&
           hasSurface(source) && Box{{}, source.shape}.isInside({device_.maxWidth, device_.maxHeight, 1, 1});
  }

  void foldLines(LineView lines, const Region& target) {
    // Maps fuse into a launch of plain threads, so groups take the first step only where no map is put off.
    const bool followsNoMap = device_.replaysLaunches && lines.sizes.count() < device_.tuning().leastThreadsToDefer;
    if (followsNoMap && isGeneral_ && order_ == Order::Free && !kernels_.mapsElements() && gainsByGroups(lines.sizes) &&
        lines.region.isDense())
      return foldInGroups(lines.region.flattened(), target.flattened());
    do {
      const bool mayShuffle = isGeneral_ && order_ == Order::Free;
      const FoldStep step = order_ == Order::Sequential
                                ? FoldStep{1, lines.sizes.length, 1}
                                : planStep(lines.sizes, device_, mayShuffle && lines.canInterleave(), ownRow_);
      const Lines left{lines.sizes.slabs, step.results() + (isGeneral_ ? 0 : lines.sizes.length - step.folded()),
                       lines.sizes.width};
      const LineView next = LineView::dense(left.length == 1 ? target : temporary(left.count()), left);
      isGeneral_ ? foldStep(lines, step, next.region)
                 : foldStepAsRadeon(LineView::dense(lines.region, lines.sizes).region, step, next.region);
      lines = next;
      kernels_ = kernels_.afterMapping();
      ownRow_ = 0;
      if (mayShuffle && gainsByGroups(left))
        return foldInGroups(next.region.reshaped(1, {static_cast<std::uint32_t>(left.count()), 1, 1, 1}),
                            target.flattened());
    } while (lines.sizes.length != 1);
  }

  /// The shader is described in compiler/emit/reduction.cpp.
  void foldStep(LineView lines, FoldStep step, const Region& results) {
    const auto slab = static_cast<std::int32_t>(step.results() * lines.sizes.width);
    Region& source = lines.region;
    if (step.interleave == ownRow_ && lines.sizes.count() == lines.sizes.length) {
      // In the stream's own axes, the maps that are fused into the step know their positions without dividing.
      lines = LineView::dense(source, {1, lines.sizes.length / ownRow_, ownRow_});
      step.interleave = 1;
    }
    const std::uint32_t row = step.interleave * lines.sizes.width, rowLength = step.interleave != 1 ? row : 1;
    if (step.interleave != 1 && lines.sizes.width != 1) {
      source.shape[0] *= std::exchange(source.shape[1], 1);
      source.strides[0] = 1;
    }
    const auto height = static_cast<std::int32_t>(source.shape[1]);
    const Strides strides{1, static_cast<std::int32_t>(row), lines.innerAxes != 0 ? 1 : slab,
                          std::array{slab * height, slab, height}[lines.innerAxes]};
    input_.region = {source.storage,
                     maxRank,
                     {source.shape[0], 1, source.shape[1], source.shape[2]},
                     {source.strides[0], 0, source.strides[1], source.strides[2]},
                     source.first};
    output_.region = {
        results.storage, maxRank, {rowLength, step.blocks, source.shape[1], source.shape[2]}, strides, results.first};
    const bool hasRest = step.folded() != lines.sizes.length;
    const bool fixesFold = isWorthFixing(step.fold, output_.region) && (device_.tuning().savesLaunches || row == 1);
    const unsigned fixed = lines.sizes.count() < elementsWorthFixing
                               ? 0
                               : (fixesFold ? 1 : 0) | (rowLength == 1 ? 2 : 0) | (hasRest ? 0 : 4);
    const KernelCode& code = kernels_.forElements;
    launch(call_, {code,
                   &*code.descriptor->general,
                   output_,
                   {{}, output_.region.shape},
                   false,
                   {step.fold, rowLength, hasRest ? source.shape[0] : 0, step.blocks - 1},
                   fixed});
  }

  /// Engines load whole vectors for threads that each fold a few neighbours, and share the samples of a stencil that is
  /// fused into a short column, if they know how many there are.
  bool isWorthFixing(std::uint32_t fold, const Region& threads) const {
    return fold <= device_.tuning().longestFixedFold && countOf(threads.shape) >= threadsWorthFixing &&
           device_.runsGeneralShaders();
  }

  void foldStepAsRadeon(const Region& lines, const FoldStep& step, const Region& results) {
    const auto part = [](const Region& all, std::uint32_t from, std::uint32_t length) {
      return all.part({from}, {length, all.shape[1], all.shape[2], 1});
    };
    foldRectangles(part(lines, 0, step.folded()), part(results, 0, step.blocks));
    const std::uint32_t rest = lines.shape[0] - step.folded();
    if (rest == 0) return;
    const Region from = part(lines, step.folded(), rest), to = part(results, step.blocks, rest);
    kernels_.mapsElements() ? foldRectangles(from, to) : copy(from, to);
  }

  /// Folds along x, with as many launches as there are slabs and as the device's largest surface makes necessary.
  void foldRectangles(Region source, Region target) {
    Extent factor{source.shape[0] / target.shape[0], 1, 1, 1};
    // The axis with a stride of 1 becomes x.
    const unsigned other = source.shape[1] == 1 ? 2 : 0;
    for (Region* region : {&source, &target}) {
      std::swap(region->shape[1], region->shape[other]);
      std::swap(region->strides[1], region->strides[other]);
      region->rank = 2;
    }
    std::swap(factor[1], factor[other]);
    const Extent most{device_.maxWidth / factor[0], device_.maxHeight / factor[1], 1, 1};
    const auto times = [](const Extent& a, const Extent& b) {
      return Extent{a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]};
    };
    forEachPosition(boxesOver(target.shape, most), 0, [&](const Extent& box) {
      const Extent start = times(box, most), left = difference(target.shape, start);
      const Extent size{std::min(most[0], left[0]), std::min(most[1], left[1]), 1, 1};
      foldAsRadeon(source.part(times(start, factor), times(size, factor)), target.part(start, size), factor);
    });
  }

  void foldAsRadeon(const Region& source, const Region& target, const Extent& factor) {
    input_.region = source;
    output_.region = target;
    // A result of lower rank lines up with x.
    output_.region.rank = std::max(target.rank, source.rank);
    launch(call_, {kernels_.forElements,
                   nullptr,
                   output_,
                   {{}, target.shape},
                   false,
                   factor,
                   isWorthFixing(std::ranges::max(factor), target) ? 0xFU : 0});
  }

  /// Through a queue, a launch costs more than the barriers of a few groups, which take the place of several launches.
  bool gainsByGroups(const Lines& lines) const {
    const std::optional<brook::TechniqueData>& grouped = kernels_.forPartials.descriptor->grouped;
    if (!device_.hasCommandQueue || !grouped || !grouped->passes.front().tallies) return false;
    const bool areFew = lines.slabs <= device_.parallelThreads / signature::threadsOfGroupedTile;
    return lines.length != 1 && lines.width == 1 && areFew && (lines.slabs == 1 || lines.length <= longestTile);
  }

  /// A group folds each line, in any order. A single line that is long is first cut into tiles.
  void foldInGroups(const Region& lines, const Region& totals) {
    constexpr std::uint32_t shortestTile = 1024, usualTiles = 1024;
    const std::uint32_t length = lines.shape[0] / totals.shape[0];
    const std::uint32_t tileLength =
        length <= longestTile ? length : std::max(std::bit_ceil(length / usualTiles), shortestTile);
    input_.region = lines;
    const Region results = output_.region = tileLength == length ? totals : temporary((length - 1) / tileLength + 1);
    const KernelCode& code = kernels_.forPartials;
    launch(call_, inTiles(code, *code.descriptor->grouped, output_, {{}, lines.shape}, tileLength, true));
    if (tileLength != length) foldInGroups(results, totals);
  }

  Call& call_;
  FoldKernels kernels_;
  Argument &input_, &output_;
  const device::DeviceInfo& device_;
  const Order order_;
  const bool isGeneral_;
  std::uint32_t ownRow_ = 0;  ///< The length of the input's rows, until the first step has read them.
};

}  // namespace

FoldKernels FoldKernels::of(const Call& call, const Argument& input) {
  const KernelCode& whole = call.code;
  // An indexed operation takes the body as a plain function.
  if (whole.descriptor->foldOperator == nullptr || input.stream->isFoldedInOrder) return {whole, whole};
  const auto partOf = [&](const brook::KernelDesc& part, const brook::source::Entry* brook::source::Entry::* entry) {
    return KernelCode{part.getData(), whole.source != nullptr ? whole.source->*entry : nullptr, whole.layouts};
  };
  const KernelCode alone = partOf(*whole.descriptor->foldOperator, &brook::source::Entry::foldOperator);
  return {whole.descriptor->mappingFold != nullptr
              ? partOf(*whole.descriptor->mappingFold, &brook::source::Entry::mappingFold)
              : alone,
          alone};
}

void foldBlocks(Call& call, const FoldKernels& kernels, Region source, Region target, const Extent& factor) {
  if (factor == unitShape && !kernels.mapsElements()) return copy(source, target);
  call.find(Role::Input)->region = source;
  Folding(call, kernels).run(source, target, factor);
}

}  // namespace brcc::runtime
