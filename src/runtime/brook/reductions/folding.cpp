#include "runtime/brook/reductions/folding.h"

#include <algorithm>
#include <utility>

#include "runtime/brook/calls/launch.h"
#include "runtime/brook/calls/technique.h"
#include "runtime/brook/reductions/fold_plan.h"
#include "runtime/brook/reductions/group_fold.h"
#include "runtime/brook/streams/transfer.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

/// A launch of fewer threads is not worth a shader of its own.
constexpr std::size_t threadsWorthEditing = 1024, elementsWorthEditing = 1 << 16;

/// Where lines lie in a storage.
struct Stored : Lines {
  Rows slabStarts;
  std::uint32_t rowPitch;  ///< From one element of a line to the next.

  /// From the first element to the last, if each slab is unbroken.
  std::size_t span() const { return std::size_t{slabs - 1} * slabStarts.pitch + length * width; }

  static Stored dense(const Region& run, const Lines& lines) {
    return {lines, {run.storage, run.first(), lines.length * lines.width}, lines.width};
  }
};

Surface rectangleOf(const Rows& rows, std::uint32_t width, std::uint32_t height) {
  return {rows.storage, rows.first, width, height, height == 1 ? width : rows.pitch, 0, {width, height, 1, 1}};
}

/// Stubs that do not say have always had their elements shuffled in a reduction to one value, and in no long line else.
bool mayShuffle(const Call& call, const Argument& input, const Argument& output) {
  const Order order = input.stream->isFoldedInOrder ? Order::Kept : call.descriptor().order;
  return order == Order::Unknown ? countOf(output.region.shape) == 1 : order == Order::Free;
}

class Folding {
public:
  Folding(Call& call, ReductionParts& parts, Argument& input, Argument& output)
      : call_(call),
        parts_(parts),
        input_(input),
        output_(output),
        device_(input.region.storage->device()),
        mayShuffle_(mayShuffle(call, input, output)) {}

  void run(Region source, const Region& target, Extent factor) {
    if (call_.descriptor().order == Order::Sequential || factor == unitShape)
      return foldInOneLaunch(source, target, factor);
    if (isSmallBlock(source, factor)) return fold(source.surface(), target.surface(), factor);
    const bool isWholeRowsOrColumns = factor[0] == source.shape[0] || factor[0] == 1;
    if (!source.isUnbroken() && !isWholeRowsOrColumns) {
      profile::tookSlowPath("a sub-stream has gaps that the shader cannot step over, so it is copied");
      source = call_.copyOf(source);
    }
    while (factor != unitShape) {
      Extent shape = source.shape;
      const std::uint32_t ownRow = source.isUnbroken() ? source.surface().width : 1;
      const Stored lines = takeInnermost(source, shape, factor);
      source = factor == unitShape ? target : call_.temporary(source, source.rank(), shape);
      foldLines(lines, source, ownRow);
    }
  }

private:
  void foldInOneLaunch(const Region& source, const Region& target, const Extent& factor) {
    if (countOf(factor) > longestSerialFold)
      profile::tookSlowPath("the reduction is not associative, so one thread folds each result");
    input_.surface = source.surface();
    output_.surface = target.surface();
    launchFold(call_, output_, target.shape, factor, ShaderEdit(call_.memory()));
  }

  /// A shader walks its block column by column.
  bool isSmallBlock(const Region& source, const Extent& factor) const {
    return !source.isTranslated() && factor[0] > 1 && factor[1] > 1 && countOf(factor) <= longestSerialFold &&
           call_.descriptor().order != Order::Kept;
  }

  /// The innermost dimension that is to be folded, with those that continue its lines. Leaves the `shape` and the
  /// `factor` that remain.
  static Stored takeInnermost(const Region& source, Extent& shape, Extent& factor) {
    unsigned axis = 0;
    std::uint32_t width = 1, length = 1;
    for (; factor[axis] == 1; ++axis) width *= shape[axis];
    const unsigned firstAxis = axis;
    do {
      length *= factor[axis];
      shape[axis] /= std::exchange(factor[axis], 1);
    } while (shape[axis] == 1 && source.isUnbroken() && ++axis != maxRank);

    Stored lines = Stored::dense(source, {static_cast<std::uint32_t>(countOf(shape) / width), length, width});
    if (source.isUnbroken()) return lines;
    const std::uint32_t pitch = source.storage->shape()[0];
    lines.slabStarts.pitch = firstAxis == 0 ? pitch : length * pitch;
    lines.rowPitch = firstAxis == 0 ? 1 : pitch;
    return lines;
  }

  void foldLines(Stored lines, const Region& target, std::uint32_t ownRow) {
    while (lines.length != 1) {
      FoldStep step =
          planStep(lines, device_.info(), mayShuffle_ && lines.rowPitch == lines.width, std::exchange(ownRow, 1));
      const bool isCarriedInShader = !foldsNeighbours(lines, step) && gainsByCarryingInShader(lines, step);
      const bool isUneven = !isCarriedInShader && gainsByUnevenBlocks(lines, step);
      if (isUneven) step = withShortLastBlock(lines, step);
      const std::uint32_t carried = isUneven ? 0 : lines.length - step.folded();
      const Lines left{lines.slabs, step.results() + carried, lines.width};
      const Extent size{static_cast<std::uint32_t>(left.count()), 1, 1, 1};
      const Stored next = Stored::dense(left.length == 1 ? target : call_.temporary(target, 1, size), left);
      if (isCarriedInShader) {
        foldAndCarry(lines, step, next);
      } else if (isUneven) {
        foldUnevenBlocks(lines, step, next);
      } else {
        foldsNeighbours(lines, step) ? foldNeighbours(lines, step, next) : foldColumns(lines, step, next);
        if (carried != 0) carry(lines, step, next);
      }
      lines = next;
      parts_.take(ReductionParts::Operands::PartialResults);
      // The first launch is never theirs, since maps fuse into it.
      if (mayShuffle_ && gainsByGroups(call_, device_, lines))
        return foldInGroups(call_, input_, output_, lines.slabStarts.storage->whole(), target);
    }
  }

  /// A GPU overlaps the loads of a shader's inner loop, which walks a column. So few threads, which cannot hide the
  /// wait for each load, take their neighbours as a column.
  bool foldsNeighbours(const Stored& lines, const FoldStep& step) const {
    if (lines.rowPitch != 1 || step.interleave != 1) return false;
    const device::DeviceInfo& device = device_.info();
    const bool isOneRun = lines.slabStarts.pitch == step.folded();
    return !device.isGpu || !isOneRun || lines.count() > device.maxHeight ||
           fixesFactor({step.fold, 1, 1, 1}, lines.count() / step.fold);
  }

  void foldNeighbours(const Stored& lines, const FoldStep& step, const Stored& next) {
    const Extent factor{step.fold, 1, 1, 1};
    const Rows &source = lines.slabStarts, &target = next.slabStarts;
    if (source.pitch != step.folded()) return foldRectangle(source, target, step.blocks, lines.slabs, factor);

    // One run is cut into the longest rows, and what they leave.
    const std::uint32_t results = step.blocks * lines.slabs,
                        width = std::min(results, device_.info().maxWidth / step.fold);
    const std::uint32_t rest = results % width, whole = results - rest;
    const Rows from{source.storage, source.first, width * step.fold}, to{target.storage, target.first, width};
    foldRectangle(from, to, width, whole / width, factor);
    if (rest == 0) return;
    foldRectangle({from.storage, from.startOf(whole / width), 0}, {to.storage, to.startOf(whole / width), 0}, rest, 1,
                  factor);
  }

  void foldColumns(const Stored& lines, const FoldStep& step, const Stored& next) {
    const std::uint32_t width = step.interleave * lines.width;
    const Extent factor{1, step.fold, 1, 1};
    const std::uint32_t gap = lines.slabStarts.pitch - step.folded() * lines.rowPitch;
    const std::uint32_t resultGap = next.slabStarts.pitch - step.results() * lines.width;
    const std::uint32_t together = gap == 0 && resultGap == 0 ? lines.slabs : slabsInOneLaunch(lines, step, gap);
    for (std::uint32_t slab = 0; slab < lines.slabs; slab += together) {
      const std::uint32_t count = std::min(together, lines.slabs - slab);
      const Rows source{lines.slabStarts.storage, lines.slabStarts.startOf(slab), step.interleave * lines.rowPitch};
      const Rows target{next.slabStarts.storage, next.slabStarts.startOf(slab), width};
      if (count == 1 || (gap == 0 && resultGap == 0)) {
        foldRectangle(source, target, width, count * step.blocks, factor);
      } else {
        foldAcrossGaps(source, {target.storage, target.first, next.slabStarts.pitch}, width, count, step, gap);
      }
    }
  }

  /// Only the plain shader takes its pixel as it is.
  bool canStepOverGaps() const {
    const auto isTranslated = [](const Argument& gather) {
      return gather.role == Role::Gather && gather.surface.isTranslated;
    };
    return canEditShaders(device_) && call_.descriptor().plain && std::ranges::none_of(call_.arguments(), isTranslated);
  }

  std::uint32_t slabsInOneLaunch(const Stored& lines, const FoldStep& step, std::uint32_t gap) const {
    const device::DeviceInfo& device = device_.info();
    const std::uint32_t width = step.interleave * lines.width;
    if (!canStepOverGaps() || std::uint64_t{width} * step.blocks > device.maxWidth) return 1;
    const std::uint32_t byWidth = (device.maxWidth - width) / gap + 1,
                        byHeight = device.maxHeight / (step.blocks * step.fold);
    return std::max(std::min(byWidth, byHeight), 1U);
  }

  /// The source's rows overlap, and each slab's threads read further to the right by the gaps before it.
  void foldAcrossGaps(const Rows& source, const Rows& resultSlabs, std::uint32_t width, std::uint32_t slabs,
                      const FoldStep& step, std::uint32_t gap) {
    using enum ir::Op;
    using Term = ShaderEdit::Term;
    ShaderEdit edit(call_.memory());
    const Term column = edit.column(), row = edit.row();
    const Term slab = edit.compute(UDiv, row, edit.constant(step.blocks));
    const auto shiftedBy = [&](std::uint32_t each) {
      return edit.compute(IAdd, column, edit.compute(IMul, slab, edit.constant(each)));
    };
    edit.setPixel(shiftedBy(gap), row);
    const Term rowStart = edit.compute(IMul, row, edit.constant(width));
    edit.writeAt(&output_ - call_.arguments().data(),
                 edit.compute(IAdd, shiftedBy(resultSlabs.pitch - step.blocks * width), rowStart));
    const Term one = edit.literal(1);
    edit.fixFactor(one, edit.constant(step.fold));

    input_.surface = rectangleOf(source, width + (slabs - 1) * gap, slabs * step.blocks * step.fold);
    output_.surface = rectangleOf(resultSlabs, (slabs - 1) * resultSlabs.pitch + step.blocks * width, 1);
    launchFold(call_, output_, {width, slabs * step.blocks, 1, 1}, {1, step.fold, 1, 1}, edit);
  }

  /// Through a queue a copy of what is left over costs as much as a launch, and threads that loop apart cost little.
  bool gainsByUnevenBlocks(const Stored& lines, const FoldStep& step) const {
    const device::DeviceInfo& device = device_.info();
    const std::uint64_t width = step.interleave * lines.width;
    return step.folded() != lines.length && device.hasCommandQueue && lines.rowPitch == lines.width && width > 1 &&
           width * 2 * (step.fold + 1) <= device.maxWidth && lines.span() / width < device.maxHeight &&
           canStepOverGaps();
  }

  /// A shader starts at the row that is its pixel's times its factor. The source's rows overlap, so for any factor
  /// there is a pixel that starts where the thread must.
  void foldUnevenBlocks(const Stored& lines, const FoldStep& step, const Stored& next) {
    using enum ir::Op;
    using Term = ShaderEdit::Term;
    const std::uint32_t width = step.interleave * lines.width;
    ShaderEdit edit(call_.memory());
    const auto with = [&](ir::Op op, Term term, std::uint32_t value) {
      return edit.compute(op, term, edit.constant(value));
    };
    const Term column = edit.column(), row = edit.row();
    const Term slab = with(UDiv, row, step.blocks), block = with(URem, row, step.blocks);
    const Term inSlab = edit.compute(IAdd, column, with(IMul, block, step.fold * width));
    const Term start = edit.compute(IAdd, inSlab, with(IMul, slab, lines.slabStarts.pitch));

    const Term before = with(IMul, inSlab, -1U);
    const Term rowsLeft = with(UDiv, with(IAdd, before, lines.length * lines.width + width - 1), width);
    const Term isLast = with(UDiv, with(IAdd, block, 1), step.blocks);
    const Term fold = edit.compute(UMin, rowsLeft, with(IAdd, isLast, step.fold));
    const Term stride = with(IMul, fold, width), x = edit.compute(URem, start, stride);
    edit.setPixel(x, edit.compute(UDiv, start, stride));
    edit.fixFactor(edit.literal(1), fold);

    const std::uint32_t span = lines.span(), height = (span - 1) / width + 1;
    input_.surface =
        rectangleOf({lines.slabStarts.storage, lines.slabStarts.first, width}, (step.fold + 1) * width, height);
    input_.surface.missing = (height + step.fold) * width - span;
    output_.surface =
        rectangleOf({next.slabStarts.storage, next.slabStarts.first, width}, width, lines.slabs * step.blocks);
    launchFold(call_, output_, output_.surface.shape, {1, step.fold, 1, 1}, edit);
  }

  bool gainsByCarryingInShader(const Stored& lines, const FoldStep& step) const {
    const device::DeviceInfo& device = device_.info();
    return !parts_.mapsOperands() && lines.slabs == 1 && lines.rowPitch == lines.width &&
           lines.count() >= elementsWorthEditing && lines.length != step.folded() &&
           lines.length - step.folded() <= step.results() && canStepOverGaps() &&
           step.interleave * lines.width <= device.maxWidth && lines.length / step.interleave < device.maxHeight;
  }

  /// Each thread carries at most one element. One launch then reads the whole stream, so it can compute it too.
  void foldAndCarry(const Stored& lines, const FoldStep& step, const Stored& next) {
    using enum ir::Op;
    using Term = ShaderEdit::Term;
    const std::uint32_t width = step.interleave * lines.width, height = (lines.count() - 1) / width + 1;
    ShaderEdit edit(call_.memory());
    const Term column = edit.column(), row = edit.row();
    const Term rowStart = edit.compute(IMul, row, edit.constant(width));
    const Term thread = edit.compute(IAdd, rowStart, column);
    const Term hasNone = edit.compute(UGe, thread, edit.constant((lines.length - step.folded()) * lines.width));
    const Term index = edit.compute(IAdd, thread, edit.constant(step.results() * lines.width));
    const Term sourceRow = edit.compute(IAdd, row, edit.constant(step.blocks * step.fold));
    edit.carry(&input_ - call_.arguments().data(), column, sourceRow, edit.compute(Or, index, hasNone));
    fixFactorIfShort(edit, {1, step.fold, 1, 1}, std::size_t{width} * step.blocks);

    input_.surface = rectangleOf({lines.slabStarts.storage, lines.slabStarts.first, width}, width, height);
    input_.surface.missing = std::size_t{width} * height - lines.count();
    output_.surface = rectangleOf({next.slabStarts.storage, next.slabStarts.first, width}, width, step.blocks);
    launchFold(call_, output_, output_.surface.shape, {1, step.fold, 1, 1}, edit);
  }

  void carry(const Stored& lines, const FoldStep& step, const Stored& next) {
    const std::uint32_t carried = lines.length - step.folded();
    const Rows source{lines.slabStarts.storage, lines.slabStarts.first + step.folded() * lines.rowPitch,
                      lines.slabStarts.pitch};
    const Rows target{next.slabStarts.storage, next.slabStarts.first + step.results() * lines.width,
                      next.slabStarts.pitch};
    if (lines.rowPitch == lines.width) return carryRows(source, target, carried * lines.width, lines.slabs);
    for (std::uint32_t slab = 0; slab < lines.slabs; ++slab) {
      carryRows({source.storage, source.startOf(slab), lines.rowPitch},
                {target.storage, target.startOf(slab), lines.width}, lines.width, carried);
    }
  }

  void carryRows(const Rows& source, const Rows& target, std::uint32_t width, std::uint32_t height) {
    parts_.mapsOperands() ? foldRectangle(source, target, width, height, unitShape)
                          : copyRows(source, target, width, height);
  }

  /// Gives `width` by `height` results, in as many launches as the device's largest view makes necessary.
  void foldRectangle(const Rows& source, const Rows& target, std::uint32_t width, std::uint32_t height,
                     const Extent& factor) {
    const std::uint32_t mostColumns = device_.info().maxWidth / factor[0],
                        mostRows = device_.info().maxHeight / factor[1];
    for (std::size_t y = 0; y < height; y += mostRows) {
      for (std::size_t x = 0; x < width; x += mostColumns) {
        const std::uint32_t columns = std::min<std::size_t>(mostColumns, width - x),
                            rows = std::min<std::size_t>(mostRows, height - y);
        const Rows from{source.storage, source.startOf(y * factor[1]) + x * factor[0], source.pitch};
        const Rows to{target.storage, target.startOf(y) + x, target.pitch};
        fold(rectangleOf(from, columns * factor[0], rows * factor[1]), rectangleOf(to, columns, rows), factor);
      }
    }
  }

  /// On a GPU even a column gains: written out, it shares the samples of a stencil that is fused into it.
  bool fixesFactor(const Extent& factor, std::size_t threads) const {
    return (factor[0] > 1 || device_.info().isGpu) &&
           std::max(factor[0], factor[1]) <= longestFixedFold(device_.info()) && threads >= threadsWorthEditing &&
           canEditShaders(device_);
  }

  void fixFactorIfShort(ShaderEdit& edit, const Extent& factor, std::size_t threads) const {
    if (!fixesFactor(factor, threads)) return;
    const ShaderEdit::Term width = edit.literal(factor[0]);
    edit.fixFactor(width, edit.literal(factor[1]));
  }

  void fold(const Surface& source, const Surface& target, const Extent& factor) {
    ShaderEdit edit(call_.memory());
    fixFactorIfShort(edit, factor, countOf(target.shape));
    input_.surface = source;
    output_.surface = target;
    launchFold(call_, output_, target.shape, factor, edit);
  }

  Call& call_;
  ReductionParts& parts_;
  Argument& input_;
  Argument& output_;
  device::Device& device_;
  bool mayShuffle_;
};

}  // namespace

void foldBlocks(Call& call, ReductionParts& parts, Argument& input, Argument& output, const Extent& factor) {
  if (factor == unitShape && !parts.mapsOperands()) return copy(input.region, output.region);
  Folding(call, parts, input, output).run(input.region, output.region, factor);
}

}  // namespace brcc::runtime
