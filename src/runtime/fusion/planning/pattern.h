// A group in a plan, which a program's loop runs again and again.
#pragma once

#include "runtime/fusion/planning/costs.h"
#include "runtime/fusion/planning/trial.h"
#include "runtime/fusion/running/compose.h"

namespace brcc::fusion {

/// What the patterns of a device share.
struct Workshop {
  device::Device& device;
  Mode mode;
  Rates rates;
  const cache::DiskCache savings = cache::DiskCache::forEngine("fusion");
  Trials trials;
};

class Pattern {
public:
  /// What the patterns share whose outlines differ only in their sizes.
  struct Family {
    unsigned begin, end;
    double savedEachRun = 0, saved = 0;  ///< In nanoseconds, by the estimates.
    bool needsSizes = false;             ///< Its composition does, so each pattern makes its own.
    std::shared_ptr<const Composition> composition;
    std::shared_ptr<Trial> trial;
  };

  /// The first of a family.
  Pattern(Group group, Workshop& workshop);
  Pattern(const Outline& outline, std::shared_ptr<Family> family, Workshop& workshop)
      : group_(outline, family->begin, family->end), workshop_(workshop), family_(std::move(family)) {}

  const std::shared_ptr<Family>& family() const { return family_; }
  const Group& group() const { return group_; }
  bool isRejected() const { return !obstacle_.empty() || (trial_ && trial_->isRejected()); }
  /// Whether its steps are fused, or may yet be.
  bool isPromising() const { return group_.members.size() > 1 && !isRejected(); }

  /// Runs the steps if they are fused this time, and else calls `runApart`. The recipes are those of the outline.
  device::Ticket run(Recipes recipes, Batch& batch, const Trial::Run& runApart);

private:
  void joinTrial();
  std::string status() const;

  Group group_;
  Workshop& workshop_;
  std::shared_ptr<Family> family_;
  double saved_ = 0;
  std::string_view obstacle_;  ///< In the last run.
  std::shared_ptr<const Composition> composition_;
  std::shared_ptr<Trial> trial_;  ///< Null until the composition is worth making.
};

/// The names of the steps' kernels, as the profile shows them.
std::string nameOf(const Group& group);

}  // namespace brcc::fusion
