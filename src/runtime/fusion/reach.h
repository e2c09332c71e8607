// How far from its own position a thread reads its inputs.
#pragma once

#include "runtime/lift/analyses/launch_ranges.h"
#include "runtime/lift/specialisation.h"

namespace brcc::fusion {

class ReachAnalysis {
public:
  /// The shader must outlive this.
  explicit ReachAnalysis(const lift::Shader& shader);

  /// By resource, along one axis, for inputs that have all the launch's positions. For one of the given `length` the
  /// axis counts as a circle, so that a periodic border is near. Where no bound can be proved, it is that length.
  std::vector<std::uint32_t> along(unsigned axis, std::uint32_t length, const device::Launch& launch) const;

private:
  class Search;

  const lift::Shader& shader_;
  std::vector<ir::Value> reads_;
  lift::LaunchRanges ranges_;
  mutable lift::LaunchMemo<std::vector<std::uint32_t>> known_;
};

}  // namespace brcc::fusion
