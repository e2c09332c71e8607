#include "runtime/fusion/planning/outline.h"

#include <bit>

namespace brcc::fusion {

Frame Frame::of(const device::View& view) {
  Frame frame{view.byteOffset / view.format.bytes() + view.first, view.size, stridesOf(view.size)};
  for (unsigned axis = 0; axis < maxRank; ++axis)
    if (view.size[axis] != 1) frame.strides[axis] = view.strides[axis];
  return frame;
}

device::View Frame::over(const device::View& view) const {
  const auto before = static_cast<std::int32_t>(Span(size, strides).before);
  return {view.buffer, view.byteOffset + (first - before) * view.format.bytes(), size, strides, view.format, before};
}

std::optional<std::array<Frame, maxRank>> Frame::splitAlong(const Frame& dense) const {
  std::array<Frame, maxRank> parts;
  Strides rest = strides;
  const Extent start = positionOf(first, dense.size);
  for (unsigned target = maxRank; target-- != 0;) {
    Frame& part = parts[target] = {start[target], size};
    for (unsigned axis = 0; axis < maxRank && dense.size[target] != 1; ++axis) {
      part.strides[axis] = rest[axis] / dense.strides[target];
      rest[axis] %= dense.strides[target];
    }
    const Span span(size, part.strides);
    if (span.before > start[target] || start[target] + span.after >= dense.size[target]) return std::nullopt;
  }
  return parts;
}

Outline::Outline(Recipes recipes) {
  struct Known {
    const Contents* contents;
    long otherOwners;
  };
  std::vector<Known> known;
  const auto add = [&](const Contents* contents, long owners, const Value& value) {
    known.push_back({contents, owners});
    values.push_back(value);
    return static_cast<unsigned>(values.size() - 1);
  };
  const auto numberOf = [&](const Recipe::Input& input) -> unsigned {
    const Contents* contents = input.contents.get();
    if (contents == nullptr) return add(nullptr, 1, {input.view.buffer->size()});
    const unsigned number = std::ranges::find(known, contents, &Known::contents) - known.begin();
    if (number == known.size()) add(contents, input.contents.use_count(), {contents->bytes});
    --known[number].otherOwners;
    return number;
  };

  steps.reserve(recipes.size());
  for (const std::shared_ptr<Recipe>& recipe : recipes) {
    Step& step = steps.emplace_back(recipe->kernel->traits);
    step.threads = countOf(recipe->threads.size);
    step.inputs.reserve(recipe->inputs.size());
    for (const Recipe::Input& input : recipe->inputs) {
      Access& access = step.inputs.emplace_back(numberOf(input), Frame::of(input.view), input.view.format);
      if (!values[access.value].producer) access.frame.first = access.frame.first != 0 ? 1 : 0;
    }
    for (unsigned number = 0; number < recipe->outputs.size(); ++number) {
      const device::View& view = recipe->outputs[number].view;
      const Contents* result = recipe->result(number);
      const std::optional<unsigned> changed = recipe->writesPart ? recipe->outputs[number].replacedInput : std::nullopt;
      if (changed) step.changedValues.push_back(step.inputs[*changed].value);
      const Value value{changed ? recipe->inputs[*changed].contents->bytes : step.threads * view.format.bytes(),
                        steps.size() - 1, number, false, result != nullptr && result->isWanted};
      const long owners = result != nullptr ? recipe->outputs[number].contents.use_count() : 0;
      step.outputs.push_back({add(result, owners, value), Frame::of(view), view.format});
    }
    step.isSink = recipe->sink || recipe->writesPart;
    if (recipe->sink) step.foldedInputs = recipe->sink->foldedInputs;
  }
  for (std::size_t i = 0; i < values.size(); ++i) values[i].isKept = known[i].otherOwners != 0;
}

std::optional<Outline> Outline::shape() const {
  std::vector<std::uint64_t> known{1};
  const auto numberOf = [&](std::uint64_t size) {
    const auto number = static_cast<std::uint32_t>(std::ranges::find(known, size) - known.begin());
    if (number == known.size()) known.push_back(size);
    return number;
  };
  Outline shape = *this;
  for (Step& step : shape.steps) {
    step.threads = std::bit_width(step.threads);
    for (std::vector<Access>* accesses : {&step.inputs, &step.outputs}) {
      for (Access& access : *accesses) {
        if (!isWhole(access) || !access.frame.isDense()) return std::nullopt;
        access.frame = {numberOf(access.frame.count()), access.frame.size};
        for (std::uint32_t& size : access.frame.size) size = numberOf(size);
      }
    }
  }
  for (Value& value : shape.values) value.bytes = 0;
  return shape;
}

}  // namespace brcc::fusion
