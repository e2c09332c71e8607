// A launch with all that it refers to.
#pragma once

#include "runtime/fusion/recipe.h"

namespace brcc::fusion {

class BoundLaunch {
public:
  BoundLaunch(Constants constants, const Box& threads)
      : threads(threads), constants_(std::move(constants)), spans_(constants_.begin(), constants_.end()) {}
  BoundLaunch(BoundLaunch&&) = default;
  BoundLaunch& operator=(BoundLaunch&&) = default;

  device::Launch launch() const {
    return {.inputs = inputs,
            .outputs = outputs,
            .constants = spans_,
            .threads = threads,
            .uavs = uavs,
            .foldedInputs = foldedInputs};
  }

  std::vector<device::View> inputs, outputs, uavs;
  Box threads;
  std::uint64_t foldedInputs = 0;
  std::vector<Memory> memory;  ///< That of the views, which the pool may free before the launch has run.

private:
  Constants constants_;
  std::vector<std::span<const device::ConstantSlot>> spans_;
};

}  // namespace brcc::fusion
