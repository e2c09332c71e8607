// Runs a reduction.
#pragma once

#include "runtime/brook/call.h"

namespace brcc::runtime {

/// Blocks up to this long are each folded by one thread, from left to right. That is faster than another launch.
inline constexpr std::uint32_t longestSerialFold = 128;

/// The order of the folds depends on the shapes and the device alone, so the result is the same on every run.
void runReduction(Call& call);

}  // namespace brcc::runtime
