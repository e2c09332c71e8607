#include "python/native/threads.h"

#include <algorithm>

namespace brcc::python {
namespace {

bool isStreamOutput(const Operand& operand) { return signature::isStreamOutput(operand.role()); }

[[noreturn]] void raiseUnknownShape(const Parameter& output) {
  raiseTypeError("{} must be given, since no other argument says what shape it has", output.subject);
}

}  // namespace

bool isElementwise(const Parameter& parameter) {
  return parameter.role == Role::Input || signature::isStreamOutput(parameter.role);
}

Threads::Threads(const Kernel& kernel, std::span<const Operand> operands, const Selection& selection)
    : kernel_(kernel),
      operands_(operands),
      hasStreamOutput_(std::ranges::any_of(operands, isStreamOutput)),
      isChosen_(selection.shape.has_value()) {
  std::optional<Shape> shape = shapeOfStreams(selection.shape);
  if (!shape) shape = shapeOfArrays();
  if (!shape) raiseUnknownShape(firstOutput().parameter());
  size_ = shape_ = std::move(*shape);
  if (!fitsStream(shape_))
    raiseValueError("{}() cannot have as many threads as the shape {}", kernel.signature().name, toText(shape_));
  if (!selection.box.empty()) select(selection.box);
}

std::optional<Shape> Threads::shapeOfStreams(const std::optional<Shape>& chosen) const {
  std::optional<Shape> common = chosen;
  const Operand* source = nullptr;
  const auto refuse = [&](const Operand& operand) {
    const std::string other = source != nullptr ? fmt::format("'{}'", source->parameter().name.c_str()) : "over()";
    raiseValueError("{} has elements of shape {}, which does not fit the {} of {}", operand.parameter().subject,
                    toText(operand.shape()), toText(*common), other);
  };
  for (const Operand& output : operands_) {
    if (!isStreamOutput(output) || !output.object().is_valid()) continue;
    if (common && output.shape() != *common) refuse(output);
    if (!common) source = &output;
    common = output.shape();
  }
  const bool isFixed = common.has_value();
  for (const Operand& input : operands_) {
    if (input.role() != Role::Input || input.shape() == common) continue;
    std::optional<Shape> joint = common ? broadcast(*common, input.shape()) : input.shape();
    if (!joint || (isFixed && joint != common)) refuse(input);
    if (joint != common) source = &input;
    common = std::move(joint);
  }
  return common;
}

/// That of the first scatter if the kernel only scatters; else the one that all gathers have.
std::optional<Shape> Threads::shapeOfArrays() const {
  if (!hasStreamOutput_ && firstOutput().object().is_valid()) return firstOutput().shape();
  std::optional<Shape> common;
  for (const Operand& gather : operands_) {
    if (gather.role() != Role::Gather) continue;
    if (common && gather.shape() != *common) return std::nullopt;
    common = gather.shape();
  }
  return common;
}

const Operand& Threads::firstOutput() const {
  return *std::ranges::find_if(operands_, [&](const Operand& each) {
    return hasStreamOutput_ ? isStreamOutput(each) : each.role() == Role::Scatter;
  });
}

void Threads::select(std::span<const nb::slice> box) {
  if (box.size() > shape_.size() || shape_.size() > maxRank) {
    raiseValueError("{}() has threads of shape {}, so its domain cannot have {} axes", kernel_.signature().name,
                    toText(shape_), box.size());
  }
  start_.resize(shape_.size());
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    const auto [start, stop, step, length] = box[axis].compute(shape_[axis]);
    if (step != 1) raiseValueError("a domain cannot have the step {}", step);
    start_[axis] = start;
    size_[axis] = length;
  }
}

Shape Threads::shapeFor(const Parameter& output) const {
  const bool isEvident = output.extents.size() == shape_.size() && (output.isStoredInPlace || isChosen_);
  if (!isElementwise(output) && !isEvident) raiseUnknownShape(output);
  return shape_;
}

std::optional<binding::Domain> Threads::domain() const {
  const signature::KernelSignature& kernel = kernel_.signature();
  const signature::Parameter& leading = kernel.parameters[kernel.leadingOutput];
  const bool followsScatter = leading.role == Role::Scatter && !leading.isVout;
  if (coverShape() && (!followsScatter || firstOutput().shape() == shape_)) return std::nullopt;

  // The runtime gives a scatter's threads two axes, or as many as it has.
  if (followsScatter && shape_.size() > std::max<std::size_t>(leading.rank(), 2)) {
    raiseValueError("{} has shape {}, so the threads cannot have shape {}; flatten the inputs",
                    firstOutput().parameter().subject, firstOutput().shapeText(), toText(shape_));
  }
  binding::Domain domain{.size = Sizes(size_, maxRank).extents};
  std::ranges::copy(start_.rbegin(), start_.rend(), domain.offset.begin());
  return domain;
}

void requireFoldable(const Operand& input, const Operand& output) {
  const Shape &from = input.shape(), &to = output.shape();
  if (countOf(to) == 1) return;
  const auto divides = [](npy_intp part, npy_intp whole) { return part != 0 ? whole % part == 0 : whole == 0; };
  if (to.size() <= from.size() && from.size() <= maxRank && std::equal(to.rbegin(), to.rend(), from.rbegin(), divides))
    return;
  raiseValueError("{} has elements of shape {}, whose sizes must divide the last of the {} of '{}'",
                  output.parameter().subject, toText(to), toText(from), input.parameter().name.c_str());
}

}  // namespace brcc::python
