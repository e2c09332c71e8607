// The contents of a register.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace brcc::check {

using Word = std::uint32_t;
using Value = std::array<Word, 4>;

inline constexpr Word signBit = 0x8000'0000;
inline constexpr Word floatOne = 0x3F80'0000;

constexpr float asFloat(Word word) { return std::bit_cast<float>(word); }
constexpr std::int32_t asInt(Word word) { return static_cast<std::int32_t>(word); }
constexpr Word bitsOf(float number) { return std::bit_cast<Word>(number); }
constexpr bool hasLane(unsigned lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }
constexpr Value splat(Word word) { return {word, word, word, word}; }

}  // namespace brcc::check
