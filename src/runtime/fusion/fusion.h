// Runs chains of launches as one shader, with the same results; docs/fusion.md describes it.
#pragma once

#include "runtime/device/device.h"

namespace brcc::fusion {

enum class Mode : std::uint8_t {
  WherePaying,
  Always,  ///< From the first call, whatever it costs: for tests.
};

/// A device that puts launches off until their results are needed. It must never be destroyed.
std::unique_ptr<device::Device> fusing(device::Device& device, Mode mode);

}  // namespace brcc::fusion
