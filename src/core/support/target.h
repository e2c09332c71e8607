// The families of Radeons that IL can be held to.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace brcc {

enum class Target : std::uint8_t { R700, Evergreen };

/// Indexed by `Target`.
inline constexpr std::array<std::string_view, 2> targetNames{"r700", "evergreen"};

}  // namespace brcc
