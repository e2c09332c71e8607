#pragma once

#include <cstdint>

namespace brcc {

/// Whose Brook a file is written in. They differ in the host API, and in a few rules of kernels.
enum class Dialect : std::uint8_t { BrookPlus, Stanford };

}  // namespace brcc
