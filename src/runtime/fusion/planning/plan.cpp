#include "runtime/fusion/planning/plan.h"

#include <utility>

#include "runtime/device/profile.h"

namespace brcc::fusion {
namespace {

/// A program that meets more starts afresh.
constexpr std::size_t mostPlans = 256;

bool feeds(const Group& group, const Outline::Step& step) {
  return std::ranges::any_of(step.inputs, [&](const Outline::Access& input) {
    return group.isStored(input.value) && std::ranges::count(step.changedValues, input.value) == 0;
  });
}

}  // namespace

bool Plan::isStored(unsigned value) const {
  return std::ranges::any_of(patterns, [&](const Pattern& pattern) { return pattern.group().isStored(value); });
}

unsigned Plan::cutNear(unsigned steps) const {
  const auto distance = [&](const Pattern& pattern) { return std::abs(static_cast<int>(pattern.group().end - steps)); };
  const Pattern& nearest = *std::ranges::min_element(patterns, {}, distance);
  return std::cmp_less_equal(distance(nearest), steps / 2) ? nearest.group().end : steps;
}

void Plan::explain(bool runsInBands) const {
  for (std::size_t i = 1; !isProvisional && i < patterns.size(); ++i) {
    const Group &first = patterns[i - 1].group(), &second = patterns[i].group();
    if (first.hasSink() || !feeds(first, second.step(second.begin))) continue;
    const Group both(*first.outline, first.begin, second.end);
    if (both.repeatsForStencil && runsInBands) continue;
    const std::string_view reason = both.obstacle.empty() ? "it would repeat more work than it saves" : both.obstacle;
    profile::recordFusion(nameOf(first) + " into " + nameOf(second), "not fused: " + std::string(reason));
  }
}

Plan& Planner::planFor(Outline outline) {
  auto known = plans_.find(outline);
  if (known == plans_.end()) {
    if (plans_.size() == mostPlans) {
      plans_.clear();
      if (shapes_.size() > mostPlans) shapes_.clear();
      if (workshop_.trials.size() > mostPlans) workshop_.trials.clear();
    }
    known = plans_.emplace(std::move(outline), Plan()).first;
  }
  // Groups refer to the outline that the map keeps.
  auto& [kept, plan] = *known;
  const auto repeatedInVain = [](const Pattern& pattern) {
    return pattern.isRejected() && pattern.group().repeatsWork();
  };
  if (plan.patterns.empty() || (plan.isProvisional && hasTimeToPlan())) {
    plan = make(kept, true);
  } else if (std::ranges::any_of(plan.patterns, repeatedInVain)) {
    plan = make(kept, false);
  }
  return plan;
}

/// A program whose calls never repeat loses little to plans that it does not use again.
bool Planner::hasTimeToPlan() const {
  constexpr std::chrono::milliseconds atFirst{4};
  constexpr int partOfRun = 32;
  return workshop_.mode == Mode::Always || planning_ < atFirst + (device::Clock::now() - start_) / partOfRun;
}

Plan Planner::make(const Outline& outline, bool mayRepeatWork) {
  Plan plan;
  std::optional<Outline> shape = outline.shape();
  if (const auto known = shape ? shapes_.find(*shape) : shapes_.end(); known != shapes_.end() && mayRepeatWork) {
    for (const std::shared_ptr<Pattern::Family>& family : known->second)
      plan.patterns.emplace_back(outline, family, workshop_);
    return plan;
  }
  plan.isProvisional = mayRepeatWork && !hasTimeToPlan();
  for (unsigned step = 0; plan.isProvisional && step < outline.steps.size(); ++step)
    plan.patterns.emplace_back(Group(outline, step, step + 1), workshop_);
  if (plan.isProvisional) return plan;

  const device::Clock::time_point start = device::Clock::now();
  std::vector<std::shared_ptr<Pattern::Family>> families;
  for (Group& group : cheapestGroups(outline, workshop_.rates, mayRepeatWork))
    families.push_back(plan.patterns.emplace_back(std::move(group), workshop_).family());
  if (shape) shapes_.insert_or_assign(std::move(*shape), std::move(families));
  planning_ += device::Clock::now() - start;
  return plan;
}

}  // namespace brcc::fusion
