// The types of a vector's components.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace brcc::signature {

/// In order of conversion rank.
enum class Scalar : std::uint8_t { Bool, Char, UChar, Short, UShort, Int, UInt, LongLong, ULongLong, Float, Double };

/// How streams and the host keep a float: as it is, or as 8 or 16 bits whose whole range stands for 0 to 1.
enum class Encoding : std::uint8_t { Plain, Fixed, ShortFixed };

/// The names of their vectors start with these.
inline constexpr std::array<std::string_view, 11> scalarNames = {
    "bool", "char", "uchar", "short", "ushort", "int", "uint", "longlong", "ulonglong", "float", "double"};

constexpr std::string_view nameOf(Scalar scalar) { return scalarNames[static_cast<std::size_t>(scalar)]; }
constexpr bool isReal(Scalar scalar) { return scalar >= Scalar::Float; }
constexpr bool isSigned(Scalar scalar) {
  return scalar == Scalar::Char || scalar == Scalar::Short || scalar == Scalar::Int || scalar == Scalar::LongLong;
}
constexpr unsigned bitsOf(Scalar scalar) {
  constexpr std::array<std::uint8_t, scalarNames.size()> bits = {1, 8, 8, 16, 16, 32, 32, 64, 64, 32, 64};
  return bits[static_cast<std::size_t>(scalar)];
}
constexpr bool isLong(Scalar scalar) { return scalar == Scalar::LongLong || scalar == Scalar::ULongLong; }
/// In a shader a component takes one 32-bit word, or two.
constexpr unsigned wordsOf(Scalar scalar) { return bitsOf(scalar) == 64 ? 2 : 1; }

}  // namespace brcc::signature
