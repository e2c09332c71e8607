#include "runtime/fusion/planning/pattern.h"

#include <fmt/format.h>

#include <bit>

#include "runtime/device/profile.h"
#include "runtime/fusion/running/launches.h"

namespace brcc::fusion {
namespace {

/// In nanoseconds: several times what it takes.
constexpr double worthComposing = 5e5;

}  // namespace

std::string nameOf(const Group& group) {
  std::vector<std::string_view> names;
  for (unsigned step = group.begin; step < group.end; ++step) names.push_back(group.step(step).traits->name);
  return joinedName(names, "+");
}

Pattern::Pattern(Group group, Workshop& workshop)
    : group_(std::move(group)), workshop_(workshop), family_(std::make_shared<Family>(group_.begin, group_.end)) {
  if (group_.members.size() == 1) return;
  for (unsigned step = group_.begin; step < group_.end; ++step)
    family_->savedEachRun += nanosecondsFor(Group(*group_.outline, step, step + 1), workshop.rates);
  family_->savedEachRun -= nanosecondsFor(group_, workshop.rates);
}

device::Ticket Pattern::run(Recipes recipes, Batch& batch, const Trial::Run& runApart) {
  if (group_.members.size() == 1) return runApart();
  const double saved = (family_->needsSizes ? saved_ : family_->saved) += family_->savedEachRun;
  if (!trial_ && (saved >= worthComposing || workshop_.mode == Mode::Always)) joinTrial();

  obstacle_ = {};
  if (!batch.pool().hasRoomFor(bytesToTake(group_, recipes))) obstacle_ = "it would need too much memory";

  const bool isTried = trial_ && obstacle_.empty();
  if (isTried && trial_->count(family_->savedEachRun)) trial_->prepare(launchLike(group_, *composition_, recipes));
  if (profile::isOn()) profile::recordFusion(nameOf(group_), status());
  if (!isTried) return runApart();
  return trial_->run([&] { return runFused(group_, *composition_, trial_->kernel(), recipes, batch); }, runApart,
                     batch);
}

void Pattern::joinTrial() {
  if (family_->trial) {
    composition_ = family_->composition;
    trial_ = family_->trial;
    return;
  }
  composition_ = std::make_shared<Composition>(group_);
  const lift::Module& module = composition_->module;
  std::shared_ptr<Trial>& trial =
      workshop_.trials[{nameOf(group_), module.key(), std::bit_width(group_.step(group_.begin).threads)}];
  if (!trial)
    trial = std::make_shared<Trial>(workshop_.device, workshop_.mode, nameOf(group_), group_.members.size(), module,
                                    workshop_.savings);
  trial_ = trial;
  family_->needsSizes = composition_->needsSizes;
  if (family_->needsSizes) return;
  family_->composition = composition_;
  family_->trial = trial_;
}

std::string Pattern::status() const {
  if (!obstacle_.empty()) return fmt::format("not fused: {}", obstacle_);
  return std::string(trial_ ? trial_->status() : notYetWorthCompiling);
}

}  // namespace brcc::fusion
