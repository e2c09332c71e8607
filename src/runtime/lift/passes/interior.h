// Splits a launch into an interior, whose threads need no clamps, range tests or wrapping of indices, and a border.
//
// Interval analysis over the middle of an example launch finds the integer instructions that do nothing there: a
// minimum that always takes one operand, a test that always holds, `(x + 1) % n`. It also finds the indices that old
// programs compute in floats which hold only whole numbers. The interior's kernel is the kernel without all that. No
// size is compiled in: for each later launch the same analysis finds the box in which they again do nothing, which may
// be all of the launch or none of it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/lift/analyses/launch_ranges.h"
#include "runtime/lift/kernel.h"

namespace brcc::lift {

class Interior {
public:
  enum class Border : std::uint8_t { None, AtEndsOfRows, AllAround };

  /// Null if no instruction is idle.
  static std::unique_ptr<Interior> find(const Kernel& kernel, const OrderedLaunch& example, Border border);

  /// Whether the example had one. If not, a launch either is all interior or has none.
  bool hasBorder() const { return border_ != Border::None; }

  /// In the terms of the launch's loops, and not limited to its own box. Empty if there is none.
  Box of(const OrderedLaunch& launch) const;

  /// Makes the kernel that `find` saw into the interior's.
  void specialise(Kernel& kernel) const;

  /// Makes it run either, by a test of its position against `OrderedLaunch::interior`. Gives that branch, which ends
  /// the kernel and has only pure instructions before it; or `noValue` if the optimiser left no such branch.
  ir::Value addBranch(Kernel& kernel) const;

  /// Tells the kernels apart that one kernel can become.
  std::string key() const;

  Interior(LaunchRanges ranges, std::map<ir::Value, Outcome> outcomes, std::uint32_t groupSize, Border border)
      : ranges_(std::move(ranges)), outcomes_(std::move(outcomes)), groupSize_(groupSize), border_(border) {}

private:
  bool holdIn(const Box& box, std::span<const std::uint32_t> parameters) const;
  Box largestIn(const Box& whole, std::span<const std::uint32_t> parameters) const;
  void copyWithOutcomes(ir::Function& function, const ir::Block& original, ir::BlockId target) const;

  LaunchRanges ranges_;
  std::map<ir::Value, Outcome> outcomes_;
  std::uint32_t groupSize_;
  Border border_;
  mutable LaunchMemo<Box> boxes_;
};

}  // namespace brcc::lift
