// Finds the devices that a program may use. They live until the process ends.
#pragma once

#include <span>
#include <string_view>

#include "runtime/device/device.h"

namespace brcc::device {

using Devices = std::span<Device* const>;

/// Stands for the GPUs, which hand to the CPU what they cannot run, or else for the CPU. A build without the
/// cpu engine takes any OpenCL device, or else `check`.
inline constexpr std::string_view bestEngine = "cal";

/// The devices of an engine that `BRT_RUNTIME` can name, best first. Throws `Error` if there are none.
Devices devicesOf(std::string_view engine);

/// The engine that `wish` names or, failing that, `BRT_RUNTIME`. An old GPU back end names none; none gives
/// `bestEngine`.
std::string_view selectedEngine(std::string_view wish = {});

/// The device of an engine that `BRT_ADAPTER` numbers, or its first. Throws `Error` if there is none.
Device& selectedDevice(std::string_view engine = selectedEngine());

}  // namespace brcc::device
