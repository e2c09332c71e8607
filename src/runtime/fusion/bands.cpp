#include "runtime/fusion/bands.h"

#include <bit>
#include <utility>

namespace brcc::fusion {
namespace {

/// In rows. Windows for more would not stay in the cache.
constexpr std::uint32_t longestReach = 64;

device::ConstantSlot shiftBy(float rows) { return {0, std::bit_cast<std::uint32_t>(rows)}; }

}  // namespace

Bands::Bands(const Group& group, std::span<const Stage> stages, Recipes recipes, std::uint32_t rows)
    : group_(group), stages_(stages), recipes_(recipes), frame_(*group.frame), rows_(rows), progress_(stages.size()) {
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    for (const Group::Store& store : stages[stage].group.stores)
      if (!group.isStored(group.output(store.output).value)) windows_.push_back({store.output, stage});
  }
  for (std::size_t stage = stages.size(); stage-- != 0;) {
    stages[stage].group.forEachInput([&](Group::Operand input) { keepAheadOfOverwriter(input); });
    stages[stage].group.forEachInput([&](Group::Operand input) { keepProducerAhead(input); });
  }
}

Reach Bands::reachOf(Group::Operand input) {
  const std::optional<Reach> reach = fusion::reachOf(*recipes_[input.step], input.number, frame_.height);
  arePossible_ &= reach && reach->above + reach->below < std::min(longestReach, frame_.height - 1);
  return reach.value_or(Reach());
}

void Bands::keepAheadOfOverwriter(Group::Operand input) {
  for (const Group::Store& store : group_.stores) {
    Progress &reader = progress_[group_.stageOf(input.step)], &writer = progress_[group_.stageOf(store.output.step)];
    if (store.replaced && group_.input(*store.replaced).value == group_.input(input).value && &reader != &writer)
      reader.lead = std::max(reader.lead, writer.lead + reachOf(input).above);
  }
}

void Bands::keepProducerAhead(Group::Operand input) {
  const std::optional<Group::Operand> source = group_.sourceOf(input);
  if (!source || group_.stageOf(source->step) == group_.stageOf(input.step)) return;
  const Reach reach = reachOf(input);
  Progress& producer = progress_[group_.stageOf(source->step)];
  producer.lead = std::max(producer.lead, progress_[group_.stageOf(input.step)].lead + reach.below);
  if (Window* window = windowOf(group_.input(input).value)) window->trail = std::max(window->trail, reach.above);
}

device::Ticket Bands::run(std::span<const std::shared_ptr<device::Program>> programs, device::Device& device,
                          MemoryPool& pool) {
  // By value, for what the stages store.
  std::vector<device::Buffer*> memories(group_.outline->values.size());
  for (Window& window : windows_) {
    window.memory = device.allocateScratch((window.trail + rows_ + progress_[window.stage].lead) * rowBytesOf(window));
    memories[group_.output(window.output).value] = window.memory.get();
  }
  Results results(pool);
  for (const Group::Store& store : group_.stores)
    memories[group_.output(store.output).value] = results.add(store, group_, recipes_);
  std::vector<BoundLaunch> launches;
  for (const Stage& stage : stages_) {
    launches.push_back(bindStage(
        stage, recipes_,
        [&](Group::Operand input) {
          return group_.sourceOf(input) ? memories[group_.input(input).value] : memoryOf(input, recipes_);
        },
        [&](const Group::Store& store) { return memories[group_.output(store.output).value]; }));
  }

  return results.compute(membersOf(group_, recipes_), [&] {
    device::Ticket ticket = 0;
    for (std::uint32_t band = 0; band < frame_.height; band += rows_) {
      for (Window& window : windows_) slide(window, band, device);
      for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
        const std::uint32_t end = std::min(band + rows_ + progress_[stage].lead, frame_.height);
        if (end != progress_[stage].done) ticket = advance(stage, end, launches[stage], *programs[stage]);
      }
    }
    return ticket;
  });
}

Bands::Window* Bands::windowOf(unsigned value) {
  const auto found = std::ranges::find(windows_, value, [&](const Window& w) { return group_.output(w.output).value; });
  return found != windows_.end() ? &*found : nullptr;
}

std::size_t Bands::rowBytesOf(const Window& window) const {
  return std::size_t{frame_.width} * group_.output(window.output).format.bytes();
}

void Bands::slide(Window& window, std::uint32_t band, device::Device& device) const {
  const std::uint32_t top = band - std::min(band, window.trail), kept = progress_[window.stage].done - top;
  const std::size_t rowBytes = rowBytesOf(window);
  if (top != window.top && kept != 0)
    device.copy(*window.memory, *window.memory, {kept * rowBytes, 1, (top - window.top) * rowBytes});
  window.top = top;
}

device::Ticket Bands::advance(std::size_t number, std::uint32_t end, BoundLaunch& bound, device::Program& program) {
  const Stage& stage = stages_[number];
  const std::uint32_t begin = std::exchange(progress_[number].done, end);
  std::vector<device::ConstantSlot> shifts(1 + bound.inputs.size());
  shifts[0] = shiftBy(static_cast<float>(begin));
  for (std::size_t i = 0; i < bound.inputs.size(); ++i) {
    const Window* window = windowOf(group_.input(stage.composition.inputs[i]).value);
    if (window == nullptr) continue;
    shifts[1 + i] = shiftBy(-static_cast<float>(window->top));
    bound.inputs[i].height = progress_[window->stage].done - window->top;
  }
  for (std::size_t i = 0; i < bound.outputs.size(); ++i) {
    device::View& view = bound.outputs[i];
    const Window* window = windowOf(group_.output(stage.group.stores[i].output).value);
    view.byteOffset = std::size_t{begin - (window != nullptr ? window->top : 0)} * view.pitch * view.format.bytes();
    view.height = end - begin;
  }
  bound.constants[Composition::shiftBuffer] = shifts;
  bound.pixels = {{0, 0, frame_.width, end - begin}};
  return program.launch(bound.launch());
}

}  // namespace brcc::fusion
