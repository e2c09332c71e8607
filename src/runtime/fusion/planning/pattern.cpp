#include "runtime/fusion/planning/pattern.h"

#include <fmt/format.h>

#include <bit>

#include "runtime/device/profile.h"
#include "runtime/fusion/running/bands.h"

namespace brcc::fusion {
namespace {

/// In nanoseconds: several times what it takes.
constexpr double worthComposing = 5e5;

}  // namespace

std::string nameOf(const Group& group) {
  std::string name;
  for (unsigned first = group.begin, next = first; first != group.end; first = next) {
    while (next != group.end && group.step(next).traits->name == group.step(first).traits->name) ++next;
    name += (name.empty() ? "" : "+") + group.step(first).traits->name;
    if (next - first > 1) name += fmt::format("*{}", next - first);
  }
  return name;
}

Pattern::Pattern(Group group, Workshop& workshop) : group_(std::move(group)), workshop_(workshop) {
  for (unsigned step = group_.begin; step < group_.end; ++step)
    savedEachRun_ += nanosecondsFor(Group(*group_.outline, step, step + 1), workshop.rates);
  savedEachRun_ -= nanosecondsFor(group_, workshop.rates);
}

device::Ticket Pattern::run(Recipes recipes, MemoryPool& pool, const Trial::Run& runApart) {
  if (group_.members.size() == 1) return runApart();
  saved_ += savedEachRun_;
  if (!trial_ && (saved_ >= worthComposing || workshop_.mode == Mode::Always)) joinTrial();

  std::optional<Bands> bands;
  if (trial_ && group_.isBanded()) bands.emplace(group_, stages_, recipes, workshop_.rates);
  obstacle_ = {};
  if (bands && !bands->arePossible()) obstacle_ = "a gather may reach far from its own row";
  if (!pool.hasRoomFor(bytesToTake(group_, recipes))) obstacle_ = "it would need too much memory";

  const bool isTried = trial_ && obstacle_.empty();
  if (isTried && trial_->count(savedEachRun_)) {
    std::vector<BoundLaunch> samples;
    samples.reserve(stages_.size());
    for (const Stage& stage : stages_) samples.push_back(launchLike(stage, recipes));
    trial_->compile(std::move(samples));
  }
  if (profile::isOn()) profile::recordFusion(nameOf(group_), status());
  if (!isTried) return runApart();
  const auto runTogether = [&] {
    return bands ? bands->run(trial_->programs(), workshop_.device, pool)
                 : runFused(stages_[0], *trial_->programs()[0], recipes, pool);
  };
  return trial_->run(runTogether, runApart);
}

void Pattern::joinTrial() {
  std::vector<Stage> stages;
  std::vector<Trial::Shader> shaders;
  for (const Group& stage : group_.stages()) {
    stages.push_back({stage, Composition(stage, group_)});
    shaders.push_back({nameOf(stage), stages.back().composition.module});
  }
  std::shared_ptr<Trial>& trial = workshop_.trials[{shaders, std::bit_width(group_.step(group_.begin).threads)}];
  if (!trial) trial = std::make_shared<Trial>(workshop_.device, workshop_.mode, std::move(shaders));
  stages_ = std::move(stages);
  trial_ = trial;
}

std::string Pattern::status() const {
  if (!obstacle_.empty()) return fmt::format("not fused: {}", obstacle_);
  return fmt::format("{}{}", trial_ ? trial_->status() : notYetWorthCompiling, group_.isBanded() ? " (in bands)" : "");
}

}  // namespace brcc::fusion
