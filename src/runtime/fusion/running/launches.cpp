#include "runtime/fusion/running/launches.h"

namespace brcc::fusion {
namespace {

using Operand = Group::Operand;

class Placeholder final : public device::Buffer {
public:
  std::size_t size() const override { return 0; }
  std::byte* hostData() override { return nullptr; }
};

device::View in(device::Buffer* buffer, device::View view) {
  view.buffer = buffer;
  return view;
}

std::span<const device::ConstantSlot> bufferOf(const Composition::Constant& constant, Recipes recipes) {
  const auto& buffers = recipes[constant.step]->constants;
  return constant.buffer < buffers.size() ? buffers[constant.buffer] : std::span<const device::ConstantSlot>();
}

void bindConstants(BoundLaunch& bound, const Composition& composition, Recipes recipes) {
  bound.slots.reserve(composition.slots.size());
  for (const Composition::Constant& constant : composition.slots) {
    const std::span<const device::ConstantSlot> buffer = bufferOf(constant, recipes);
    bound.slots.push_back(constant.slot < buffer.size() ? buffer[constant.slot] : device::ConstantSlot());
  }
  bound.sizes = composition.sizes;
  bound.constants.resize(Composition::firstArrayBuffer);
  bound.constants[Composition::slotBuffer] = bound.slots;
  bound.constants[Composition::sizeBuffer] = bound.sizes;
  for (const Composition::Constant& array : composition.arrays) bound.constants.push_back(bufferOf(array, recipes));
}

}  // namespace

device::Launch BoundLaunch::launch() const {
  return {.inputs = inputs, .outputs = outputs, .constants = constants, .pixels = pixels.front(), .uavs = uavs};
}

device::Buffer* memoryOf(Operand input, Recipes recipes) {
  const Recipe::Input& read = recipes[input.step]->inputs[input.number];
  return read.contents ? read.contents->memory.get() : read.view.buffer;
}

BoundLaunch bindStage(const Stage& stage, Recipes recipes, const std::function<device::Buffer*(Operand)>& memoryOfInput,
                      const std::function<device::Buffer*(const Group::Store&)>& memoryOfStore) {
  const Group& group = stage.group;
  BoundLaunch bound{.pixels = recipes[group.leader]->pixels};
  bound.inputs.reserve(stage.composition.inputs.size());
  for (const Operand input : stage.composition.inputs) {
    Frame frame = group.frameOf(input);
    frame.first -= group.input(input).frame.first;
    bound.inputs.push_back(frame.over(in(memoryOfInput(input), recipes[input.step]->inputs[input.number].view)));
  }
  if (const std::optional<Recipe::Sink>& sink = recipes[group.end - 1]->sink) {
    bound.outputs = sink->outputs;
    bound.uavs = sink->uavs;
  }
  for (const Group::Store& store : group.stores) {
    const device::View view{.buffer = memoryOfStore(store), .format = group.output(store.output).format};
    const auto count = static_cast<std::uint32_t>(group.frame->count());
    group.hasSink() ? bound.uavs.push_back(Frame{0, count, 1, count}.over(view))
                    : bound.outputs.push_back(group.frame->over(view));
  }
  bindConstants(bound, stage.composition, recipes);
  return bound;
}

device::Ticket runAlone(const std::shared_ptr<Recipe>& recipe, MemoryPool& pool) {
  const Recipes alone(&recipe, 1);
  BoundLaunch bound{.constants = {recipe->constants.begin(), recipe->constants.end()}, .pixels = recipe->pixels};
  for (unsigned number = 0; number < recipe->inputs.size(); ++number)
    bound.inputs.push_back(in(memoryOf({0, number}, alone), recipe->inputs[number].view));
  if (recipe->sink) {
    bound.outputs = recipe->sink->outputs;
    bound.uavs = recipe->sink->uavs;
  }
  Results results(pool);
  for (unsigned number = 0; number < recipe->outputs.size(); ++number) {
    const std::optional<unsigned> old = recipe->outputs[number].replacedInput;
    const bool isInPlace = old && areLastReaders(alone, recipe->inputs[*old].contents);
    device::Buffer* memory = results.add(*recipe, number, isInPlace ? recipe->inputs[*old].contents.get() : nullptr);
    bound.outputs.push_back(in(memory, recipe->outputs[number].view));
  }
  return results.compute(alone, [&] { return recipe->kernel->program->launchEach(bound.launch(), bound.pixels); });
}

device::Ticket runFused(const Stage& stage, device::Program& program, Recipes recipes, MemoryPool& pool) {
  Results results(pool);
  const BoundLaunch bound = bindStage(
      stage, recipes, [&](Operand input) { return memoryOf(input, recipes); },
      [&](const Group::Store& store) { return results.add(store, stage.group, recipes); });
  return results.compute(membersOf(stage.group, recipes),
                         [&] { return program.launchEach(bound.launch(), bound.pixels); });
}

BoundLaunch launchLike(const Stage& stage, Recipes recipes) {
  const Group& group = stage.group;
  std::vector<Memory> placeholders;
  const auto another = [&] { return placeholders.emplace_back(std::make_unique<Placeholder>()).get(); };
  while (placeholders.size() != group.outline->values.size()) another();
  const auto standIn = [&](const Outline::Access& access) { return placeholders[access.value].get(); };
  BoundLaunch bound = bindStage(
      stage, recipes, [&](Operand input) { return standIn(group.input(input)); },
      [&](const Group::Store& store) {
        const bool isInPlace = replacedBy(store, group, recipes) != nullptr;
        return standIn(isInPlace ? group.input(*store.replaced) : group.output(store.output));
      });
  bound.constants.resize(Composition::firstArrayBuffer);
  if (const std::optional<Recipe::Sink>& sink = recipes[group.end - 1]->sink) {
    // A reduction's outputs and UAVs are one stream.
    for (std::size_t i = 0; i < sink->outputs.size(); ++i) bound.outputs[i].buffer = another();
    for (std::size_t i = 0; i < sink->uavs.size(); ++i)
      bound.uavs[i].buffer = i < sink->outputs.size() ? bound.outputs[i].buffer : another();
  }
  bound.placeholders = std::move(placeholders);
  return bound;
}

}  // namespace brcc::fusion
