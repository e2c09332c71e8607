#include "runtime/fusion/running/bands.h"

namespace brcc::fusion {
namespace {

/// In rows. Windows for more would not stay in the cache.
constexpr std::uint32_t longestReach = 64;
/// With this many, a core that is held up leaves some of its strips to the others.
constexpr std::uint32_t stripsOfCore = 8;
/// Their margins cost little if strips are this many times as long as they must be.
constexpr std::uint32_t usualLength = 4;

/// A stream whose memory the group reads, and then stores a result in.
struct Overwritten {
  device::Buffer* memory;
  std::size_t rowBytes;
};

/// A copy of some rows of those.
class SavedRows {
public:
  SavedRows(device::Device& device, std::span<const Overwritten> streams, std::uint32_t first, std::uint32_t count)
      : device_(device), streams_(streams), first_(first), count_(count) {
    for (const auto& [memory, rowBytes] : streams) {
      copies_.push_back(device.allocateScratch(count * rowBytes));
      device.copy(*memory, *copies_.back(), {.rowBytes = count * rowBytes, .sourceOffset = first * rowBytes});
    }
  }

  void restore() const {
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      const auto [memory, rowBytes] = streams_[i];
      device_.copy(*copies_[i], *memory, {.rowBytes = count_ * rowBytes, .targetOffset = first_ * rowBytes});
    }
  }

private:
  device::Device& device_;
  std::span<const Overwritten> streams_;
  std::uint32_t first_, count_;
  std::vector<Memory> copies_;
};

/// Strips that overwrite what they read must not meet, so they leave seams of two halos between them. Each seam is
/// then computed with the old rows put back around it for a while. `run` takes the ends of a strip.
void runInStrips(device::Device& device, std::uint32_t height, std::uint32_t strips, std::uint32_t halo,
                 std::span<const Overwritten> overwritten, auto run) {
  const std::uint32_t seams = overwritten.empty() || halo == 0 ? 0 : strips - 1, gap = seams != 0 ? halo : 0;
  const auto border = [&](std::uint64_t strip) { return static_cast<std::uint32_t>(strip * height / strips); };
  std::vector<std::optional<SavedRows>> old(seams);
  device.runTasks(seams, [&](std::uint32_t seam) {
    old[seam].emplace(device, overwritten, border(seam + 1) - 2 * halo, 4 * halo);
  });
  device.runTasks(strips, [&](std::uint32_t strip) {
    run(strip == 0 ? 0 : border(strip) + gap, strip + 1 == strips ? height : border(strip + 1) - gap);
  });
  device.runTasks(seams, [&](std::uint32_t seam) {
    const std::uint32_t begin = border(seam + 1) - halo, end = begin + 2 * halo;
    const SavedRows above(device, overwritten, begin - halo, halo), below(device, overwritten, end, halo);
    old[seam]->restore();
    run(begin, end);
    above.restore();
    below.restore();
  });
}

}  // namespace

Bands::Bands(const Group& group, std::span<const Stage> stages, Recipes recipes, const Rates& rates)
    : group_(group), rates_(rates), schedule_{group, stages, recipes, std::vector<Schedule::Margins>(stages.size())} {
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    for (const Group::Store& store : stages[stage].group.stores)
      if (!group.isStored(group.output(store.output).value)) schedule_.windows.push_back({store.output, stage});
  }
  for (std::size_t stage = stages.size(); stage-- != 0;) {
    stages[stage].group.forEachInput([&](Group::Operand input) { keepAheadOfOverwriter(input); });
    stages[stage].group.forEachInput([&](Group::Operand input) { keepProducerAhead(input); });
  }
  std::uint32_t margin = 0;
  for (const auto& [above, below] : schedule_.margins) margin = std::max({margin, above, below});
  halo_ += margin;
}

Reach Bands::reachOf(Group::Operand input) {
  const std::uint32_t height = group_.frame->height;
  const std::optional<Reach> reach = fusion::reachOf(*schedule_.recipes[input.step], input.number, height);
  arePossible_ &= reach && reach->above + reach->below < std::min(longestReach, height - 1);
  return reach.value_or(Reach());
}

void Bands::keepAheadOfOverwriter(Group::Operand input) {
  for (const Group::Store& store : group_.stores) {
    Schedule::Margins &reader = schedule_.margins[group_.stageOf(input.step)],
                      &writer = schedule_.margins[group_.stageOf(store.output.step)];
    if (!store.replaced || group_.input(*store.replaced).value != group_.input(input).value || &reader == &writer)
      continue;
    const Reach reach = reachOf(input);
    reader.below = std::max(reader.below, writer.below + reach.above);
    halo_ = std::max({halo_, reach.above, reach.below});
  }
}

void Bands::keepProducerAhead(Group::Operand input) {
  const std::optional<Group::Operand> source = group_.sourceOf(input);
  const std::size_t stage = group_.stageOf(input.step);
  if (!source || group_.stageOf(source->step) == stage) return;
  const Reach reach = reachOf(input);
  Schedule::Margins &producer = schedule_.margins[group_.stageOf(source->step)], &reader = schedule_.margins[stage];
  producer.above = std::max(producer.above, reader.above + reach.above);
  producer.below = std::max(producer.below, reader.below + reach.below);
  if (const std::optional<std::size_t> window = schedule_.windowOf(group_.input(input).value))
    schedule_.windows[*window].readers.push_back({stage, reach.above});
}

std::uint32_t Bands::stripsFor(std::uint32_t cores) const {
  const std::uint32_t unit = std::max(rates_.ownBandRows(group_.step(group_.begin)), halo_);
  const std::uint32_t shortest = group_.frame->height / cores / (rates_.halosInStrip * unit);
  if (cores == 1 || shortest == 0) return 1;
  return cores * std::clamp(shortest / usualLength, 1U, stripsOfCore);
}

device::Ticket Bands::run(Programs programs, device::Device& device, MemoryPool& pool) const {
  const std::uint32_t cores = device.info().cores, strips = stripsFor(cores);
  const Outline::Step& first = group_.step(group_.begin);
  const std::uint32_t bandRows = strips < cores ? rates_.bandRows(first) : rates_.ownBandRows(first);
  std::vector<device::Buffer*> stored(group_.outline->values.size());
  std::vector<Overwritten> overwritten;
  Results results(pool);
  for (const Group::Store& store : group_.stores) {
    device::Buffer* memory = stored[group_.output(store.output).value] = results.add(store, group_, schedule_.recipes);
    if (replacedBy(store, group_, schedule_.recipes) != nullptr)
      overwritten.push_back({memory, schedule_.rowBytesOf(store.output)});
  }

  return results.compute(membersOf(group_, schedule_.recipes), [&] {
    std::atomic<device::Ticket> ticket = 0;
    runInStrips(device, group_.frame->height, strips, halo_, overwritten, [&](std::uint32_t begin, std::uint32_t end) {
      device::raiseTo(ticket, runStrip(schedule_, {begin, end, bandRows}, programs, device, stored));
    });
    return ticket.load();
  });
}

}  // namespace brcc::fusion
