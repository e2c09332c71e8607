#include "runtime/fusion/planning/outline.h"

namespace brcc::fusion {

Frame Frame::of(const device::View& view) {
  const std::uint32_t pitch = view.height == 1 ? view.width : view.pitch;
  return {view.byteOffset / view.format.bytes(), view.width, view.height, pitch, view.missing};
}

device::View Frame::over(const device::View& view) const {
  return {view.buffer, view.byteOffset + first * view.format.bytes(), width, height, pitch, view.format, missing};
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
    for (const device::Rectangle& pixels : recipe->pixels) step.threads += std::uint64_t{pixels.width} * pixels.height;
    step.inputs.reserve(recipe->inputs.size());
    for (const Recipe::Input& input : recipe->inputs) {
      Access& access = step.inputs.emplace_back(numberOf(input), Frame::of(input.view), input.view.format);
      if (!values[access.value].producer) access.frame.first = access.frame.first != 0 ? 1 : 0;
    }
    for (unsigned number = 0; number < recipe->outputs.size(); ++number) {
      const device::View& view = recipe->outputs[number].view;
      const Contents* result = recipe->result(number);
      const Value value{step.threads * view.format.bytes(), steps.size() - 1, number, false,
                        result != nullptr && result->isWanted};
      const long owners = result != nullptr ? recipe->outputs[number].contents.use_count() : 0;
      step.outputs.push_back({add(result, owners, value), Frame::of(view), view.format});
    }
    if (!recipe->sink) continue;
    step.isSink = true;
    step.foldedInputs = recipe->sink->foldedInputs;
    step.uavs = recipe->sink->uavs.size();
  }
  for (std::size_t i = 0; i < values.size(); ++i) values[i].isKept = known[i].otherOwners != 0;
}

}  // namespace brcc::fusion
