#include "runtime/fusion/bands.h"

#include <bit>
#include <utility>

namespace brcc::fusion {
namespace {

/// In rows. Windows for more would not stay in the cache.
constexpr std::uint32_t longestReach = 64;
/// With this many, a core that is held up leaves some of its strips to the others.
constexpr std::uint32_t stripsOfCore = 8;

device::ConstantSlot shiftBy(float rows) { return {0, std::bit_cast<std::uint32_t>(rows)}; }

}  // namespace

/// The rows from `begin` to `end`, in bands of `rows`.
class Bands::Strip {
public:
  /// `memories` has, by value, those that the group stores.
  Strip(const Bands& bands, device::Device& device, std::vector<device::Buffer*> memories, std::uint32_t begin,
        std::uint32_t end, std::uint32_t rows)
      : b_(bands), group_(bands.group_), device_(device), begin_(begin), end_(end), rows_(rows) {
    for (const Margins& margins : b_.margins_) done_.push_back(begin - std::min(begin, margins.above));
    for (const Window& window : b_.windows_) {
      const auto [above, below] = b_.margins_[window.stage];
      held_.push_back({device.allocateScratch((above + rows + below) * rowBytesOf(window)), done_[window.stage]});
      memories[group_.output(window.output).value] = held_.back().memory.get();
    }
    const auto memoryOfInput = [&](Group::Operand input) {
      return group_.sourceOf(input) ? memories[group_.input(input).value] : memoryOf(input, b_.recipes_);
    };
    const auto memoryOfStore = [&](const Group::Store& store) { return memories[group_.output(store.output).value]; };
    for (const Stage& stage : b_.stages_)
      launches_.push_back(bindStage(stage, b_.recipes_, memoryOfInput, memoryOfStore));
  }

  device::Ticket run(Programs programs) {
    device::Ticket ticket = 0;
    for (std::uint32_t band = begin_; band < end_; band += rows_) {
      for (std::size_t window = 0; window < held_.size() && band != begin_; ++window) slide(window, band);
      for (std::size_t stage = 0; stage < launches_.size(); ++stage) {
        const std::uint32_t end = std::min(std::min(band + rows_, end_) + b_.margins_[stage].below, b_.frame_.height);
        if (end != done_[stage]) ticket = advance(stage, end, *programs[stage]);
      }
    }
    return ticket;
  }

private:
  /// What a window holds.
  struct Rows {
    Memory memory;
    std::uint32_t top;
  };

  std::size_t rowBytesOf(const Window& window) const {
    return std::size_t{b_.frame_.width} * group_.output(window.output).format.bytes();
  }

  void slide(std::size_t number, std::uint32_t band) {
    const Window& window = b_.windows_[number];
    Rows& held = held_[number];
    const std::uint32_t top = band - std::min(band, window.trail), kept = done_[window.stage] - top;
    const std::size_t rowBytes = rowBytesOf(window);
    if (top != held.top && kept != 0)
      device_.copy(*held.memory, *held.memory, {kept * rowBytes, 1, (top - held.top) * rowBytes});
    held.top = top;
  }

  device::Ticket advance(std::size_t number, std::uint32_t end, device::Program& program) {
    const Stage& stage = b_.stages_[number];
    BoundLaunch& bound = launches_[number];
    const std::uint32_t begin = std::exchange(done_[number], end);
    std::vector<device::ConstantSlot> shifts(1 + bound.inputs.size());
    shifts[0] = shiftBy(static_cast<float>(begin));
    for (std::size_t i = 0; i < bound.inputs.size(); ++i) {
      const std::optional<std::size_t> window = b_.windowOf(group_.input(stage.composition.inputs[i]).value);
      if (!window) continue;
      shifts[1 + i] = shiftBy(-static_cast<float>(held_[*window].top));
      bound.inputs[i].height = done_[b_.windows_[*window].stage] - held_[*window].top;
    }
    for (std::size_t i = 0; i < bound.outputs.size(); ++i) {
      device::View& view = bound.outputs[i];
      const std::optional<std::size_t> window = b_.windowOf(group_.output(stage.group.stores[i].output).value);
      view.byteOffset = std::size_t{begin - (window ? held_[*window].top : 0)} * view.pitch * view.format.bytes();
      view.height = end - begin;
    }
    bound.constants[Composition::shiftBuffer] = shifts;
    bound.pixels = {{0, 0, b_.frame_.width, end - begin}};
    return program.launch(bound.launch());
  }

  const Bands& b_;
  const Group& group_;
  device::Device& device_;
  std::uint32_t begin_, end_, rows_;
  std::vector<std::uint32_t> done_;  ///< For each stage, the row that it computes next.
  std::vector<Rows> held_;
  std::vector<BoundLaunch> launches_;
};

Bands::Bands(const Group& group, std::span<const Stage> stages, Recipes recipes, const Rates& rates)
    : group_(group), stages_(stages), recipes_(recipes), rates_(rates), frame_(*group.frame), margins_(stages.size()) {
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
    Margins &reader = margins_[group_.stageOf(input.step)], &writer = margins_[group_.stageOf(store.output.step)];
    if (store.replaced && group_.input(*store.replaced).value == group_.input(input).value && &reader != &writer)
      reader.below = std::max(reader.below, writer.below + reachOf(input).above);
  }
}

void Bands::keepProducerAhead(Group::Operand input) {
  const std::optional<Group::Operand> source = group_.sourceOf(input);
  if (!source || group_.stageOf(source->step) == group_.stageOf(input.step)) return;
  const Reach reach = reachOf(input);
  Margins &producer = margins_[group_.stageOf(source->step)], &reader = margins_[group_.stageOf(input.step)];
  producer.above = std::max(producer.above, reader.above + reach.above);
  producer.below = std::max(producer.below, reader.below + reach.below);
  if (const std::optional<std::size_t> window = windowOf(group_.input(input).value))
    windows_[*window].trail = std::max(windows_[*window].trail, reach.above);
}

std::optional<std::size_t> Bands::windowOf(unsigned value) const {
  const auto found = std::ranges::find(windows_, value, [&](const Window& w) { return group_.output(w.output).value; });
  return found != windows_.end() ? std::optional<std::size_t>(found - windows_.begin()) : std::nullopt;
}

/// The last stage keeps to its strip, and reads what it replaces only at its own pixels.
bool Bands::overwritesRowsOfOtherStrips() const {
  bool does = false;
  for (const Group::Store& store : group_.stores) {
    if (replacedBy(store, group_, recipes_) == nullptr) continue;
    group_.forEachInput([&](Group::Operand input) {
      does |= group_.input(input).value == group_.input(*store.replaced).value &&
              group_.stageOf(input.step) + 1 != stages_.size();
    });
  }
  return does;
}

std::uint32_t Bands::stripsFor(std::uint32_t cores) const {
  if (cores <= 1 || overwritesRowsOfOtherStrips()) return 1;
  std::uint32_t bandOrMargins = rates_.ownBandRows(group_.step(group_.begin));
  for (const auto& [above, below] : margins_) bandOrMargins = std::max(bandOrMargins, above + below);
  const std::uint32_t ofCore = std::min(frame_.height / rates_.leastBands / bandOrMargins / cores, stripsOfCore);
  return std::max(ofCore * cores, 1U);
}

device::Ticket Bands::run(Programs programs, device::Device& device, MemoryPool& pool) const {
  const std::uint32_t strips = stripsFor(device.info().cores);
  const Outline::Step& first = group_.step(group_.begin);
  const std::uint32_t rows = strips == 1 ? rates_.bandRows(first) : rates_.ownBandRows(first);
  std::vector<device::Buffer*> memories(group_.outline->values.size());
  Results results(pool);
  for (const Group::Store& store : group_.stores)
    memories[group_.output(store.output).value] = results.add(store, group_, recipes_);

  return results.compute(membersOf(group_, recipes_), [&] {
    const auto startOf = [&](std::uint64_t strip) {
      return static_cast<std::uint32_t>(strip * frame_.height / strips);
    };
    std::atomic<device::Ticket> ticket = 0;
    device.runTasks(strips, [&](std::uint32_t strip) {
      device::raiseTo(ticket, Strip(*this, device, memories, startOf(strip), startOf(strip + 1), rows).run(programs));
    });
    return ticket.load();
  });
}

}  // namespace brcc::fusion
