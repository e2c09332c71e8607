#include "runtime/brook/calls/raster.h"

#include <algorithm>

#include "runtime/brook/calls/shapes.h"

namespace brcc::runtime {
namespace {

using ir::Op;

/// Engines move whole vectors for a short stride or ratio that they know. Longer ones are not worth a shader each.
constexpr std::uint32_t longestLiteral = 4;

unsigned firstLongAxis(const Extent& size) {
  return (std::ranges::find_if(size, [](std::uint32_t length) { return length != 1; }) - size.begin()) % maxRank;
}

/// Whether each stream has the domain's elements in one run, or has only one.
bool areStreamsUnbroken(Call& call, const Argument& leading, const Domain& domain) {
  return std::ranges::all_of(call.arguments(), [&](const Argument& argument) {
    if (!isAddressedByPixel(argument, leading)) return true;
    return argument.isResized ? countOf(argument.region.shape) == 1 : argument.partIn(domain).isUnbroken();
  });
}

}  // namespace

bool Raster::lengthensRows(Call& call, const Argument& leading, const Domain& domain, bool usesPosition) {
  // A shader that uses its position must be edited, and so compiled again.
  constexpr std::uint32_t rowsWorthEditing = 256;
  const bool isTallColumn = domain.size[0] == 1 && domain.size[1] >= rowsWorthEditing;
  return (!usesPosition || isTallColumn) && areStreamsUnbroken(call, leading, domain);
}

Raster::Raster(Call& call, const Argument& leading, const Domain& domain, bool usesPosition)
    : call_(call),
      leading_(leading.surface),
      domain_(domain),
      columnAxis_(firstLongAxis(domain.size)),
      edit_(call.memory()),
      placed_(call.memory()) {
  const device::DeviceInfo& device = leading_.storage->device().info();
  const std::size_t threads = countOf(domain.size);
  width_ = domain.size[columnAxis_];
  isFlat_ = width_ > device.maxWidth || threads / width_ > device.maxHeight ||
            (!usesPosition && areStreamsUnbroken(call, leading, domain));
  if (isFlat_) width_ = threads <= device.maxWidth ? threads : translatedWidth(device, threads);
  height_ = (threads - 1) / width_ + 1;

  if (usesPosition) tellPosition();
  placed_.reserve(call.arguments().size());
  for (int number = 0; number < std::ssize(call.arguments()); ++number)
    if (isAddressedByPixel(call.arguments()[number], leading)) place(call.arguments()[number], number);
}

std::pmr::vector<device::Rectangle> Raster::pixels() const {
  std::pmr::vector<device::Rectangle> rectangles(call_.memory());
  addRun(rectangles, 0, countOf(domain_.size), width_);
  return rectangles;
}

const Surface* Raster::placementOf(int argument, bool isRead) const {
  const auto found = std::ranges::find_if(
      placed_, [&](const Placed& placed) { return placed.argument == argument && placed.isRead == isRead; });
  return found != placed_.end() ? &found->surface : nullptr;
}

void Raster::tellPosition() {
  const Extent& shape = leading_.shape;
  const Strides strides = stridesOf(shape);
  const std::size_t first = linearIndex(domain_.offset, shape);
  const std::optional<Surface> own = rectangleAt(*leading_.storage, first, strides);
  if (own && first == 0 && width_ <= leading_.width && (height_ == 1 || own->pitch == leading_.width)) return;

  movesPixel_ = true;
  if (leading_.width == shape[0]) {
    const Strides rows = {0, 1, shape[1], shape[1] * shape[2]};
    const std::uint32_t firstRow =
        linearIndex({0, domain_.offset[1], domain_.offset[2], domain_.offset[3]}, {1, shape[1], shape[2], shape[3]});
    const Term left = edit_.constant(domain_.offset[0]), top = edit_.constant(firstRow);
    const Term x = edit_.compute(Op::IAdd, offsetBy({1, 0, 0, 0}), left);
    return edit_.setPixel(x, edit_.compute(Op::IAdd, offsetBy(rows), top));
  }
  const Term start = edit_.constant(first), width = edit_.constant(leading_.width);
  const Term index = edit_.compute(Op::IAdd, offsetBy(strides), start);
  const Term x = edit_.compute(Op::URem, index, width);
  edit_.setPixel(x, edit_.compute(Op::UDiv, index, width));
}

void Raster::place(const Argument& argument, int number) {
  if (argument.isResized) return placed_.push_back({number, true, placeResized(argument.region, number)});
  const Region part = argument.partIn(domain_);
  if (argument.role == Role::Output) placed_.push_back({number, false, placeForWriting(part, number)});
  if (argument.role == Role::Output && !call_.readsOldContents(argument)) return;
  placed_.push_back({number, true, placeForReading(argument.oldContents ? argument.oldPartIn(domain_) : part, number)});
}

Surface Raster::placeForWriting(const Region& region, int number) {
  const Strides strides = stridesOf(region.storage->shape());
  if (const std::optional<Surface> rectangle = rectangleAt(*region.storage, region.first(), strides)) return *rectangle;
  edit_.writeAt(number, offsetBy(strides));
  return region.asOneRow();
}

Surface Raster::placeForReading(const Region& region, int number) {
  const Strides strides = stridesOf(region.storage->shape());
  const std::optional<Surface> rectangle = rectangleAt(*region.storage, region.first(), strides);
  if (!rectangle) return readAt(offsetBy(strides), region.folded(), number);
  if (movesPixel_) edit_.readAtPixel(number);
  return *rectangle;
}

/// Position p reads element p * inputSize / outputSize. That is a stride too, if the input has one element or a whole
/// number of them for each position.
Surface Raster::placeResized(const Region& region, int number) {
  const Strides stored = stridesOf(region.storage->shape());
  Strides strides{};
  Extent start{};
  std::optional<Term> uneven;
  for (unsigned axis = 0; axis < maxRank; ++axis) {
    const std::uint32_t inputSize = region.shape[axis], outputSize = leading_.shape[axis];
    if (domain_.size[axis] == 1 || inputSize == 1 || inputSize % outputSize == 0) {
      start[axis] = std::uint64_t{domain_.offset[axis]} * inputSize / outputSize;
      strides[axis] = inputSize / outputSize * stored[axis];
      continue;
    }
    const Term offset = edit_.constant(domain_.offset[axis]);
    const Term position = edit_.compute(Op::IAdd, distanceAlong(axis), offset);
    const Term index = times(scaled(position, inputSize, outputSize), stored[axis], axis == 0);
    uneven = uneven ? edit_.compute(Op::IAdd, *uneven, index) : index;
  }
  const Region reached = region.part(start, difference(region.shape, start));
  if (uneven) return readAt(edit_.compute(Op::IAdd, offsetBy(strides), *uneven), reached.folded(), number);
  const std::optional<Surface> rectangle = rectangleAt(*region.storage, reached.first(), strides);
  if (!rectangle) return readAt(offsetBy(strides), reached.folded(), number);
  if (movesPixel_) edit_.readAtPixel(number);
  return *rectangle;
}

/// Engines see that the two coordinates are one index, and do not divide.
Surface Raster::readAt(Term index, const Surface& run, int number) {
  const Term width = edit_.constant(run.width);
  const Term x = edit_.compute(Op::URem, index, width);
  edit_.readAt(number, x, edit_.compute(Op::UDiv, index, width));
  return run;
}

/// The distance between successive threads, counted through the dimensions from `firstAxis` on, if it is always one
/// and the same.
std::optional<std::uint32_t> Raster::commonStep(const Strides& strides, unsigned firstAxis) const {
  std::optional<std::uint32_t> step;
  std::uint64_t expected = 0;
  for (unsigned axis = firstAxis; axis < maxRank; ++axis) {
    if (domain_.size[axis] == 1) continue;
    if (step && strides[axis] != expected) return std::nullopt;
    if (!step) step = strides[axis];
    expected = std::uint64_t{strides[axis]} * domain_.size[axis];
  }
  return step.value_or(0);
}

std::optional<Surface> Raster::rectangleAt(Storage& storage, std::size_t first, const Strides& strides) const {
  const std::uint32_t threads = countOf(domain_.size);
  if (threads != 1 && strides[columnAxis_] != 1) return std::nullopt;
  const std::optional<std::uint32_t> step = commonStep(strides, isFlat_ ? 0 : columnAxis_ + 1);
  if (!step) return std::nullopt;
  const std::uint32_t pitch = isFlat_ || height_ == 1 ? width_ : *step;
  return Surface{&storage, first, width_, height_, pitch, width_ * height_ - threads};
}

/// The thread's number in a flat raster, and else its row.
Raster::Term Raster::counter() {
  const Term row = edit_.row();
  if (!isFlat_) return row;
  const Term start = edit_.compute(Op::IMul, row, edit_.constant(width_));
  return edit_.compute(Op::IAdd, start, edit_.column());
}

/// From the domain's corner.
Raster::Term Raster::distanceAlong(unsigned axis) {
  if (!isFlat_ && axis == columnAxis_) return edit_.column();
  std::uint32_t inner = 1, outer = 1;
  for (unsigned other = isFlat_ ? 0 : columnAxis_ + 1; other < maxRank; ++other)
    if (other != axis) (other < axis ? inner : outer) *= domain_.size[other];
  Term distance = counter();
  if (inner != 1) distance = edit_.compute(Op::UDiv, distance, edit_.constant(inner));
  return outer != 1 ? edit_.compute(Op::URem, distance, edit_.constant(domain_.size[axis])) : distance;
}

Raster::Term Raster::times(Term term, std::uint32_t stride, bool variesInRow) {
  const bool isLiteral = variesInRow && stride <= longestLiteral;
  return edit_.compute(Op::IMul, term, isLiteral ? edit_.literal(stride) : edit_.constant(stride));
}

/// The index of a thread's element, less that of the first thread's.
Raster::Term Raster::offsetBy(const Strides& strides) {
  const unsigned firstCounted = isFlat_ ? 0 : columnAxis_ + 1;
  Term offset = isFlat_ ? edit_.literal(0) : times(edit_.column(), strides[columnAxis_], true);
  if (const std::optional<std::uint32_t> step = commonStep(strides, firstCounted))
    return edit_.compute(Op::IAdd, offset, times(counter(), *step, isFlat_));
  for (unsigned axis = firstCounted; axis < maxRank; ++axis) {
    if (domain_.size[axis] != 1)
      offset = edit_.compute(Op::IAdd, offset, times(distanceAlong(axis), strides[axis], axis == columnAxis_));
  }
  return offset;
}

/// The ratio has 64 bits after the point, rounded up, which is exact for any position in a stream.
Raster::Term Raster::scaled(Term position, std::uint32_t numerator, std::uint32_t denominator) {
  if (denominator % numerator == 0 && denominator / numerator <= longestLiteral)
    return edit_.compute(Op::UDiv, position, edit_.literal(denominator / numerator));
  const std::uint64_t rest = std::uint64_t{numerator % denominator} << 32;
  const Term whole = edit_.constant(numerator / denominator);
  const Term high = edit_.constant(rest / denominator);
  const Term low = edit_.constant((rest % denominator << 32) / denominator + 1);

  const Term fraction = edit_.compute(Op::IMul, position, high);
  const Term fractions = edit_.compute(Op::IAdd, fraction, edit_.compute(Op::UMulHigh, position, low));
  const Term overflows = edit_.compute(Op::ULt, fractions, fraction);
  const Term carry = edit_.compute(Op::And, overflows, edit_.literal(1));
  const Term extra = edit_.compute(Op::IAdd, carry, edit_.compute(Op::UMulHigh, position, high));
  return edit_.compute(Op::IAdd, extra, edit_.compute(Op::IMul, position, whole));
}

}  // namespace brcc::runtime
