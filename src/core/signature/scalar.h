// The types of a vector's components.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace brcc::signature {

/// In order of conversion rank.
enum class Scalar : std::uint8_t { Bool, Char, UChar, Short, UShort, Int, UInt, Float, Double };

/// How streams and the host keep a float: as it is, or as 8 or 16 bits whose whole range stands for 0 to 1.
enum class Encoding : std::uint8_t { Plain, Fixed, ShortFixed };

inline constexpr std::array<std::string_view, 9> scalarNames = {"bool", "char", "uchar", "short", "ushort",
                                                                "int",  "uint", "float", "double"};

constexpr std::string_view nameOf(Scalar scalar) { return scalarNames[static_cast<std::size_t>(scalar)]; }
constexpr bool isReal(Scalar scalar) { return scalar >= Scalar::Float; }
constexpr bool isSigned(Scalar scalar) {
  return scalar == Scalar::Char || scalar == Scalar::Short || scalar == Scalar::Int;
}
constexpr unsigned bitsOf(Scalar scalar) {
  constexpr std::array<std::uint8_t, scalarNames.size()> bits = {1, 8, 8, 16, 16, 32, 32, 32, 64};
  return bits[static_cast<std::size_t>(scalar)];
}

}  // namespace brcc::signature
