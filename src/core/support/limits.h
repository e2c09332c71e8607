// What the compiler refuses to go beyond, so that no input exhausts its stack, memory or the user's patience.
#pragma once

#include <cstddef>

namespace brcc::limits {

inline constexpr std::size_t sourceBytes = 32 << 20;  ///< A file and all that it includes.
inline constexpr std::size_t tokens = 3'000'000;      ///< Read from files; and again, handled in macro expansions.
inline constexpr std::size_t includeDepth = 200;
inline constexpr std::size_t includes = 20'000;
inline constexpr std::size_t macroNesting = 256;
inline constexpr std::size_t nesting = 10'000;     ///< Levels of expressions, statements and calls together.
inline constexpr std::size_t blockNesting = 1000;  ///< Levels of `if` and loops in a shader.
inline constexpr std::size_t typeNesting = 64;
inline constexpr std::size_t arrayElements = 16384;     ///< Scalars and vectors in one array or struct.
inline constexpr std::size_t instructions = 2'000'000;  ///< Scalar operations in a kernel, after inlining.
inline constexpr std::size_t errors = 50;
inline constexpr std::size_t warnings = 200;
/// Enough for `nesting` levels in a sanitised build. Only the pages in use are ever backed by memory.
inline constexpr std::size_t stackBytes = 256 << 20;

}  // namespace brcc::limits
