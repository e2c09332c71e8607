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
  Trials trials;
};

class Pattern {
public:
  Pattern(Group group, Workshop& workshop);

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
  double savedEachRun_ = 0, saved_ = 0;  ///< In nanoseconds, by the estimates.
  std::string_view obstacle_;            ///< In the last run.
  std::optional<Composition> composition_;
  std::shared_ptr<Trial> trial_;  ///< Null until the composition is worth making.
};

/// The names of the steps' kernels, as the profile shows them.
std::string nameOf(const Group& group);

}  // namespace brcc::fusion
