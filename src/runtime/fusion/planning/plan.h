// How the steps of an outline run. A program's loop meets the same outline again, and so the same plan. An
// outline that is new only in its sizes is cut as the first of its shape was.
#pragma once

#include <map>

#include "runtime/fusion/planning/pattern.h"

namespace brcc::fusion {

struct Plan {
  bool isStored(unsigned value) const;
  /// The end of a group that is nearest to that many steps; or that many, if none is near.
  unsigned cutNear(unsigned steps) const;
  /// Tells the profile why each group ends where it does.
  void explain(bool runsInBands) const;

  std::vector<Pattern> patterns;
  bool isProvisional = false;  ///< There was no time to plan, so each step runs alone.
};

class Planner {
public:
  Planner(device::Device& device, Mode mode) : workshop_{device, mode, Rates(device.info(), mode)} {}

  /// It is valid until the next call.
  Plan& planFor(Outline outline);

private:
  Plan make(const Outline& outline, bool mayRepeatWork);
  bool hasTimeToPlan() const;

  Workshop workshop_;
  std::map<Outline, Plan> plans_;
  std::map<Outline, std::vector<std::shared_ptr<Pattern::Family>>> shapes_;
  const device::Clock::time_point start_ = device::Clock::now();
  device::Clock::duration planning_{};
};

}  // namespace brcc::fusion
