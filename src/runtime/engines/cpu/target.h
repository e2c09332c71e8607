// The instruction sets that kernels are compiled for.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace brcc::cpu {

struct Target {
  std::string_view name;        ///< As `BRT_CPU_TARGET` spells it.
  std::string_view processor;   ///< LLVM's name for the oldest processor that has it.
  std::string_view mathSuffix;  ///< Of SLEEF's functions.
  unsigned lanes;               ///< The words in a vector register.
  unsigned registers;
  bool hasFma = false;
  std::string_view permute;  ///< LLVM's intrinsic that picks words of a vector by a vector of indices, if any.
  bool isAvx512 = false;     ///< With registers for masks, and cheap masked stores.

  /// Shuffles are cheap within a *segment* of this many words: half a vector of AVX2, and a whole one elsewhere.
  unsigned segmentLanes() const { return isAvx512 ? lanes : 4; }
};

inline constexpr Target avx2{"avx2", "x86-64-v3", "avx2", 8, 16, true, "llvm.x86.avx2.permd"};
inline constexpr Target avx512{"avx512", "x86-64-v4", "avx512f", 16, 32, true, "llvm.x86.avx512.permvar.si.512", true};

/// How threads are run: as the engine finds best, or always in one way where the kernel allows it. With `Planes`, every
/// stream that can be is kept in planes.
enum class Choice : std::uint8_t { Best, Gangs, Threads, Planes };

/// Those that this machine can run, widest first.
std::vector<Target> supportedTargets();

/// The one that `BRT_CPU_TARGET` names, or else the widest. Throws `device::Error` if this machine cannot run it.
Target chosenTarget();

/// The one that `BRT_CPU_LAYOUT` names. Throws `device::Error` for an unknown name.
Choice chosenLayout();

}  // namespace brcc::cpu
