#include "runtime/fusion/running/launches.h"

#include <ranges>

namespace brcc::fusion {
namespace {

using Operand = Group::Operand;

device::View in(device::Buffer* buffer, device::View view) {
  view.buffer = buffer;
  return view;
}

device::Buffer* memoryOf(const Recipe::Input& input) {
  return input.contents ? input.contents->memory.get() : input.view.buffer;
}

std::span<const device::ConstantSlot> bufferOf(const Composition::Constant& constant, Recipes recipes) {
  const auto& buffers = recipes[constant.step]->constants;
  return constant.buffer < buffers.size() ? buffers[constant.buffer] : std::span<const device::ConstantSlot>();
}

Constants constantsOf(const Composition& composition, Recipes recipes) {
  Constants constants(Composition::firstArrayBuffer);
  constants[Composition::slotBuffer].reserve(composition.slots.size());
  for (const Composition::Constant& constant : composition.slots) {
    const std::span<const device::ConstantSlot> buffer = bufferOf(constant, recipes);
    constants[Composition::slotBuffer].push_back(constant.slot < buffer.size() ? buffer[constant.slot]
                                                                               : device::ConstantSlot());
  }
  constants[Composition::sizeBuffer] = composition.sizes;
  for (const Composition::Constant& array : composition.arrays)
    constants.emplace_back(bufferOf(array, recipes).begin(), bufferOf(array, recipes).end());
  return constants;
}

BoundLaunch bind(const Group& group, const Composition& composition, Recipes recipes, auto memoryOfInput,
                 auto memoryOfStore) {
  BoundLaunch bound(constantsOf(composition, recipes), recipes[group.leader]->threads);
  bound.foldedInputs = composition.foldedInputs;
  bound.inputs.reserve(composition.inputs.size());
  for (const Operand input : composition.inputs) {
    const device::View view = in(memoryOfInput(input), recipes[input.step]->inputs[input.number].view);
    bound.inputs.push_back(group.isBorrowed(input) ? group.member(input.step).borrowedFrame->over(view) : view);
  }
  for (const Group::Store& store : group.stores) {
    const device::View view{.buffer = memoryOfStore(store), .format = group.output(store.output).format};
    const auto count = static_cast<std::uint32_t>(group.frame->count());
    group.hasSink() ? bound.uavs.push_back(device::View::rectangle(view.buffer, 0, count, 1, count, view.format))
                    : bound.outputs.push_back(group.frame->over(view));
  }
  return bound;
}

}  // namespace

device::Ticket runAlone(const std::shared_ptr<Recipe>& recipe, Batch& batch) {
  const Recipes alone(&recipe, 1);
  BoundLaunch bound(recipe->constants, recipe->threads);
  bound.inputs.reserve(recipe->inputs.size());
  for (const Recipe::Input& input : recipe->inputs | std::views::take(recipe->kernel->traits->inputs.size()))
    bound.inputs.push_back(in(memoryOf(input), input.view));
  if (recipe->sink) bound.foldedInputs = recipe->sink->foldedInputs;
  Results results(batch);
  bound.outputs = results.addOutputs(alone);
  return results.compute(alone, recipe->kernel, std::move(bound));
}

device::Ticket runFused(const Group& group, const Composition& composition, std::shared_ptr<Kernel> kernel,
                        Recipes recipes, Batch& batch) {
  Results results(batch);
  BoundLaunch bound = bind(
      group, composition, recipes, [&](Operand input) { return memoryOf(recipes[input.step]->inputs[input.number]); },
      [&](const Group::Store& store) { return results.add(store, group, recipes); });
  if (group.hasSink()) bound.outputs = results.addOutputs(membersOf(group, recipes));
  return results.compute(membersOf(group, recipes), std::move(kernel), std::move(bound));
}

BoundLaunch launchLike(const Group& group, const Composition& composition, Recipes recipes) {
  std::vector<Memory> placeholders;
  const auto another = [&] { return placeholders.emplace_back(std::make_shared<device::Placeholder>()).get(); };
  while (placeholders.size() != group.outline->values.size()) another();
  const auto standIn = [&](const Outline::Access& access) { return placeholders[access.value].get(); };
  BoundLaunch bound = bind(
      group, composition, recipes, [&](Operand input) { return standIn(group.input(input)); },
      [&](const Group::Store& store) {
        const bool isInPlace = replacedBy(store, group, recipes) != nullptr;
        return standIn(isInPlace ? group.input(*store.replaced) : group.output(store.output));
      });
  if (const Recipe& last = *recipes[group.end - 1]; last.sink) {
    for (const device::View& output : last.sink->outputs) bound.outputs.push_back(in(another(), output));
  } else if (last.writesPart) {
    for (const Recipe::Output& output : last.outputs)
      bound.outputs.push_back(in(standIn(group.input({group.end - 1, *output.replacedInput})), output.view));
  }
  bound.memory = std::move(placeholders);
  return bound;
}

}  // namespace brcc::fusion
