// The limits of IL, and of the GPUs that ran it.
#pragma once

#include <cstdint>

/// What a valid program stays within.
namespace brcc::il::limits {

inline constexpr std::uint32_t registerNumbers = 1 << 16;  ///< For `r` and `x`.
inline constexpr std::uint32_t literalNumbers = 1 << 20;
inline constexpr std::uint32_t indexedTemps = 1 << 16;  ///< In all arrays together.
inline constexpr std::uint32_t constantBuffers = 15;
inline constexpr std::uint32_t constantSlots = 4096;
inline constexpr std::uint32_t resources = 256;
inline constexpr std::uint32_t uavs = 256;
inline constexpr std::uint32_t samplers = 16;
inline constexpr std::uint32_t outputs = 8;
inline constexpr std::uint32_t generalOutputs = 64;
inline constexpr std::uint32_t threadsPerGroup = 1024;
inline constexpr std::uint32_t ldsDwordsPerThread = 64;
inline constexpr std::uint32_t sharedBytes = 32 << 10;     ///< In all shared arrays together.
inline constexpr std::uint32_t callDepth = 32;             ///< There is no recursion.
inline constexpr std::uint32_t macroStatements = 1 << 20;  ///< In all expansions together.
inline constexpr std::uint32_t nesting = 1024;             ///< Of blocks in one function.

}  // namespace brcc::il::limits

/// Where a Radeon stops sooner than the IL does.
namespace brcc::il::radeon {

inline constexpr std::uint32_t temporaries = 4096;  ///< `r` and `x` together.
inline constexpr std::uint32_t literals = 1 << 16;  ///< Their numbers have 16 bits in AMD's tokens.
inline constexpr std::uint32_t wavefront = 64;      ///< Threads that run in lockstep, as on RV770 and Cypress.
inline constexpr std::uint32_t inputs = 128;
inline constexpr std::uint32_t resourceSide = 8192;
inline constexpr std::uint32_t r700Uavs = 1;
inline constexpr std::uint32_t evergreenUavs = 12;
inline constexpr std::uint32_t r700SharedBytes = 16 << 10;

}  // namespace brcc::il::radeon
