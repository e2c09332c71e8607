#include "runtime/fusion/planning/group.h"

#include <bit>

namespace brcc::fusion {
namespace {

/// Within these, a shader suits the least that OpenCL promises, and compiles in a moment.
constexpr std::size_t mostInputs = 48, mostStores = 32, mostOperations = 4000;

/// Whether it computes each element from the same element of each input, wherever that lies.
bool isElementwise(const Outline::Step& step) {
  if (step.isSink || step.traits->module.lifted().usesPosition) return false;
  for (unsigned i = 0; i < step.inputs.size(); ++i) {
    const InputTraits input = step.traits->input(i);
    if (input.sites != 0 && input.isAtOwnPosition && !step.inputs[i].frame.isShiftOf(step.outputs[0].frame))
      return false;
  }
  return true;
}

class Builder {
public:
  explicit Builder(Group& group) : g_(group), outline_(*group.outline) {}

  void run() {
    checkSinks();
    if (!g_.obstacle.empty()) return;
    chooseFrame();
    for (unsigned step = g_.end; step-- != g_.begin && g_.obstacle.empty();) place(step);
    if (!g_.obstacle.empty()) return;
    checkLimits();
    for (Group::Store& store : g_.stores) store.replaced = findReplaced(store);
  }

private:
  using Operand = Group::Operand;

  Group::Member& member(unsigned step) { return g_.members[step - g_.begin]; }

  /// A part is written in place, so the rest of the stream must be there, and other threads must not read it.
  void checkSinks() {
    const auto isChanged = [&](const Outline::Access& access) {
      return std::ranges::count(g_.step(g_.end - 1).changedValues, access.value) != 0;
    };
    for (const Outline::Step& step : std::span(outline_.steps).subspan(g_.begin, g_.members.size() - 1)) {
      if (step.isSink || std::ranges::any_of(step.inputs, isChanged) || std::ranges::any_of(step.outputs, isChanged))
        g_.obstacle = "a call writes only a part of a stream";
    }
  }

  /// A step that needs its position is spared a division if the group has its frame.
  void chooseFrame() {
    g_.leader = g_.end - 1;
    const Outline::Step& last = g_.step(g_.leader);
    if (last.isSink) return chooseFoldedFrame(last);
    for (unsigned step = g_.begin; step < g_.end; ++step)
      if (g_.step(step).threads == last.threads && !isElementwise(g_.step(step))) g_.leader = step;
    g_.frame = g_.step(g_.leader).outputs[0].frame;
  }

  /// The fields of a struct are folded alike.
  void chooseFoldedFrame(const Outline::Step& sink) {
    std::optional<Frame> frame;
    bool readsEach = false;
    for (std::uint64_t rest = sink.foldedInputs; rest != 0; rest &= rest - 1) {
      const unsigned folded = std::countr_zero(rest);
      if (!outline_.isWhole(sink.inputs[folded]) || (frame && frame != sink.inputs[folded].frame)) return;
      frame = sink.inputs[folded].frame;
      // A body that ignores its elements, as a count does, has lost the reads of its loop.
      readsEach |= sink.traits->input(folded).samples > 1;
    }
    if (readsEach) g_.frame = frame;
  }

  /// Its readers have their places already.
  void place(unsigned step) {
    Group::Member& own = member(step);
    if (g_.step(step).isSink) {
      own.runsAtHome = true;
      own.copies = 1;
      return;
    }
    std::vector<Frame> frames;
    g_.forEachInput([&](Operand input) {
      const std::optional<Operand> source = g_.sourceOf(input);
      if (source && source->step == step) addReader(own, input, *source, frames);
    });
    own.lingers = isHeldByLingeringStep(step);
    addStores(step);
    if (own.runsAtHome) {
      if (!g_.frame || g_.frame->count() != g_.step(step).threads) {
        g_.obstacle = "a result that must be stored has another size than what follows it";
        return;
      }
      own.copies += g_.hasSink() ? foldedSites() : 1;
      frames.push_back(*g_.frame);
    }
    const bool isSeenAlike = std::ranges::adjacent_find(frames, std::not_equal_to()) == frames.end();
    if (!frames.empty() && isSeenAlike && isElementwise(g_.step(step))) own.borrowedFrame = frames.front();
  }

  /// A recipe holds all its inputs, also those that its shader never reads.
  bool isHeldByLingeringStep(unsigned producer) {
    for (unsigned step = producer + 1; step < g_.end; ++step) {
      for (const Outline::Access& input : g_.step(step).inputs)
        if (member(step).lingers && outline_.values[input.value].producer == producer && !mustStore(input.value))
          return true;
    }
    return false;
  }

  unsigned foldedSites() const {
    const Outline::Step& sink = g_.step(g_.end - 1);
    return std::ranges::max(sink.traits->inputs, {}, &InputTraits::sites).sites;
  }

  void addReader(Group::Member& own, Operand input, Operand source, std::vector<Frame>& frames) {
    if (g_.input(input).format != g_.output(source).format) g_.obstacle = "a stream is read as another type";
    const Outline::Step& step = g_.step(input.step);
    const Group::Member& reader = member(input.step);
    InputTraits use = step.traits->input(input.number);
    const bool isFromHome = reader.runsAtHome && g_.readsHome(input);
    own.runsAtHome |= isFromHome;
    if (isFromHome && reader.runsAway == 0) return;

    g_.repeatsForStencil |= use.samples > 1 && !use.isScattered && g_.input(input).frame == g_.frame;
    removeSharedReads(use, input, source.step);
    const double readerRuns = reader.runsAway + (reader.runsAtHome && !isFromHome ? step.threads : 0);
    const bool isFolded = (step.foldedInputs >> input.number & 1) != 0;
    const double runs = isFolded ? g_.input(input).frame.count() : readerRuns * use.samples;
    own.runsAway += runs;
    own.runsScattered += use.isScattered ? runs : reader.runsScattered * use.samples;
    own.copies = std::min<std::size_t>(own.copies + std::size_t{reader.copies} * use.sites, mostOperations);
    frames.push_back(g_.frameOf(input));
  }

  /// One run of a producer gives all its results, such as the two fields whose neighbours a stencil reads.
  void removeSharedReads(InputTraits& use, Operand input, unsigned producer) const {
    const Traits& reader = *g_.step(input.step).traits;
    double samples = reader.samples;
    unsigned sites = reader.sites;
    for (Operand other{input.step, 0}; other.number < input.number; ++other.number) {
      const InputTraits earlier = reader.input(other.number);
      const std::optional<Operand> source = g_.sourceOf(other);
      if (earlier.isAtOwnPosition || !source || source->step != producer || g_.frameOf(other) != g_.frameOf(input))
        continue;
      samples -= std::min(samples, earlier.samples);
      sites -= std::min(sites, earlier.sites);
    }
    use.samples = std::min(use.samples, samples);
    use.sites = std::min(use.sites, sites);
  }

  bool mustStore(unsigned value) const {
    const auto reads = [&](const Outline::Step& step) {
      return std::ranges::count(step.inputs, value, &Outline::Access::value) != 0;
    };
    return g_.members.size() == 1 || outline_.values[value].isWanted ||
           std::ranges::any_of(std::span(outline_.steps).subspan(g_.end), reads);
  }

  void addStores(unsigned step) {
    for (unsigned number = 0; number < g_.step(step).outputs.size(); ++number) {
      const unsigned value = g_.output({step, number}).value;
      if (mustStore(value)) {
        g_.stores.push_back({{step, number}});
        member(step).runsAtHome = true;
      } else {
        member(step).lingers |= outline_.values[value].isKept;
      }
    }
  }

  void checkLimits() {
    std::size_t inputs = 0;
    g_.forEachInput([&](Operand input) { inputs += g_.sourceOf(input) ? 0 : 1; });
    if (g_.members.size() > 1 && (inputs > mostInputs || g_.size() > mostOperations || g_.stores.size() > mostStores))
      g_.obstacle = "the shader would be too large";
  }

  std::optional<Operand> findReplaced(const Group::Store& store) {
    std::optional<Operand> found;
    g_.forEachInput([&](Operand input) {
      const bool fits = g_.input(input).format.bytes() == g_.output(store.output).format.bytes();
      if (!found && fits && !g_.sourceOf(input) && canBeReplaced(g_.input(input).value)) found = input;
    });
    return found;
  }

  bool canBeReplaced(unsigned value) {
    const auto replacesIt = [&](const Group::Store& store) {
      return store.replaced && g_.input(*store.replaced).value == value;
    };
    bool can = !outline_.values[value].isKept && std::ranges::none_of(g_.stores, replacesIt);
    for (unsigned step = g_.begin; step < g_.end; ++step) {
      for (unsigned i = 0; i < g_.step(step).inputs.size(); ++i) {
        if (g_.input({step, i}).value != value) continue;
        can &= !g_.step(step).isSink && !member(step).lingers && member(step).runsAway == 0 && g_.readsHome({step, i});
      }
    }
    return can;
  }

  Group& g_;
  const Outline& outline_;
};

}  // namespace

Group::Group(const Outline& outline, unsigned begin, unsigned end)
    : outline(&outline), begin(begin), end(end), members(end - begin) {
  Builder(*this).run();
}

std::optional<Group::Operand> Group::sourceOf(Operand operand) const {
  const Outline::Value& value = outline->values[input(operand).value];
  if (!value.producer || *value.producer < begin) return std::nullopt;
  return Operand{*value.producer, value.output};
}

Frame Group::frameOf(Operand operand) const {
  const Frame& own = input(operand).frame;
  if (!isBorrowed(operand)) return own;
  const Frame& borrowed = *member(operand.step).borrowedFrame;
  return {own.first + borrowed.first, borrowed.size, borrowed.strides};
}

bool Group::readsHome(Operand operand) const {
  const Outline::Step& reader = step(operand.step);
  if (reader.isSink) return frame && (reader.foldedInputs >> operand.number & 1) != 0;
  return reader.traits->input(operand.number).isAtOwnPosition && outline->isWhole(input(operand)) &&
         input(operand).frame == reader.outputs[0].frame;
}

bool Group::isStored(unsigned value) const {
  if (hasSink() && outline->values[value].producer == end - 1) return true;
  return std::ranges::any_of(stores, [&](const Store& store) { return output(store.output).value == value; });
}

std::size_t Group::size() const {
  std::size_t operations = 0;
  for (unsigned number = begin; number < end; ++number) operations += member(number).copies * step(number).traits->size;
  return operations;
}

bool Group::repeatsWork() const {
  for (unsigned number = begin; number < end; ++number) {
    const double threads = step(number).threads;
    if (member(number).runsAway + (member(number).runsAtHome ? threads : 0) > threads) return true;
  }
  return false;
}

}  // namespace brcc::fusion
