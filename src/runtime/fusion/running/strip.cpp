#include "runtime/fusion/running/strip.h"

#include <utility>

namespace brcc::fusion {
namespace {

std::uint32_t rowAbove(std::uint32_t row, std::uint32_t distance) { return row - std::min(row, distance); }

class StripRun {
public:
  StripRun(const Schedule& schedule, const Strip& strip, device::Device& device,
           std::span<device::Buffer* const> stored)
      : s_(schedule), group_(schedule.group), strip_(strip), device_(device) {
    for (const Schedule::Margins& margins : s_.margins) done_.push_back(rowAbove(strip.begin, margins.above));
    std::vector<device::Buffer*> memories(stored.begin(), stored.end());
    for (const Schedule::Window& window : s_.windows) {
      const auto [above, below] = s_.margins[window.stage];
      const std::size_t bytes = (above + strip.bandRows + below) * s_.rowBytesOf(window.output);
      held_.push_back({device.allocateScratch(bytes), done_[window.stage]});
      memories[group_.output(window.output).value] = held_.back().memory.get();
    }
    const auto memoryOfInput = [&](Group::Operand input) {
      return group_.sourceOf(input) ? memories[group_.input(input).value] : memoryOf(input, s_.recipes);
    };
    const auto memoryOfStore = [&](const Group::Store& store) { return memories[group_.output(store.output).value]; };
    for (const Stage& stage : s_.stages)
      launches_.push_back(bindStage(stage, s_.recipes, memoryOfInput, memoryOfStore));
  }

  device::Ticket run(Programs programs) {
    device::Ticket ticket = 0;
    for (std::uint32_t band = strip_.begin; band < strip_.end; band += strip_.bandRows) {
      for (std::size_t window = 0; window < held_.size() && band != strip_.begin; ++window) slide(window);
      const std::uint32_t bandEnd = std::min(band + strip_.bandRows, strip_.end);
      for (std::size_t stage = 0; stage < launches_.size(); ++stage) {
        const std::uint32_t end = std::min(bandEnd + s_.margins[stage].below, group_.frame->height);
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

  /// Keeps only the rows that will still be read.
  void slide(std::size_t number) {
    const Schedule::Window& window = s_.windows[number];
    Rows& held = held_[number];
    std::uint32_t top = done_[window.stage];
    for (const Schedule::Reader& reader : window.readers)
      top = std::min(top, rowAbove(done_[reader.stage], reader.reachAbove));
    const std::size_t rowBytes = s_.rowBytesOf(window.output), kept = done_[window.stage] - top;
    if (top != held.top && kept != 0)
      device_.copy(*held.memory, *held.memory, {kept * rowBytes, 1, (top - held.top) * rowBytes});
    held.top = top;
  }

  device::Ticket advance(std::size_t number, std::uint32_t end, device::Program& program) {
    const Stage& stage = s_.stages[number];
    BoundLaunch& bound = launches_[number];
    const std::uint32_t begin = std::exchange(done_[number], end);
    std::vector<device::ConstantSlot> shifts(1 + bound.inputs.size());
    shifts[0] = {begin};
    for (std::size_t i = 0; i < bound.inputs.size(); ++i) {
      const std::optional<std::size_t> window = s_.windowOf(group_.input(stage.composition.inputs[i]).value);
      if (!window) continue;
      shifts[1 + i] = {held_[*window].top};
      bound.inputs[i].height = done_[s_.windows[*window].stage] - held_[*window].top;
    }
    for (std::size_t i = 0; i < bound.outputs.size(); ++i) {
      device::View& view = bound.outputs[i];
      const std::optional<std::size_t> window = s_.windowOf(group_.output(stage.group.stores[i].output).value);
      view.byteOffset = std::size_t{begin - (window ? held_[*window].top : 0)} * view.pitch * view.format.bytes();
      view.height = end - begin;
    }
    bound.constants[Composition::shiftBuffer] = shifts;
    bound.pixels = {{0, 0, group_.frame->width, end - begin}};
    return program.launch(bound.launch());
  }

  const Schedule& s_;
  const Group& group_;
  const Strip strip_;
  device::Device& device_;
  std::vector<std::uint32_t> done_;  ///< For each stage, the row that it computes next.
  std::vector<Rows> held_;
  std::vector<BoundLaunch> launches_;
};

}  // namespace

std::optional<std::size_t> Schedule::windowOf(unsigned value) const {
  const auto found = std::ranges::find(windows, value, [&](const Window& w) { return group.output(w.output).value; });
  return found != windows.end() ? std::optional<std::size_t>(found - windows.begin()) : std::nullopt;
}

std::size_t Schedule::rowBytesOf(Group::Operand output) const {
  return std::size_t{group.frame->width} * group.output(output).format.bytes();
}

device::Ticket runStrip(const Schedule& schedule, const Strip& strip, Programs programs, device::Device& device,
                        std::span<device::Buffer* const> stored) {
  return StripRun(schedule, strip, device, stored).run(programs);
}

}  // namespace brcc::fusion
