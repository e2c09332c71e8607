#include "runtime/engines/cpu/target.h"

#include <cstdlib>
#include <string>

#include "runtime/device/device.h"

namespace brcc::cpu {

std::vector<Target> supportedTargets() {
  std::vector<Target> targets;
#if defined(__x86_64__)
  // LLVM may use any feature of a level, so the whole level is tested.
  if (__builtin_cpu_supports("x86-64-v4")) targets.push_back(avx512);
  if (__builtin_cpu_supports("x86-64-v3")) targets.push_back(avx2);
  if (__builtin_cpu_supports("x86-64-v2")) targets.push_back({"sse4", "x86-64-v2", "sse4", 4, 16});
  targets.push_back({"sse2", "x86-64", "sse2", 4, 16});
#elif defined(__aarch64__)
  targets.push_back({"neon", "generic", "advsimd", 4, 32, true});
#endif
  return targets;
}

Target chosenTarget() {
  const char* variable = std::getenv("BRT_CPU_TARGET");
  const std::string wanted = variable != nullptr ? variable : "";
  std::string names;
  for (const Target& target : supportedTargets()) {
    if (wanted.empty() || wanted == target.name) return target;
    names.append(names.empty() ? "" : ", ").append(target.name);
  }
  if (names.empty()) throw device::Error("the cpu engine does not support this processor");
  throw device::Error("BRT_CPU_TARGET is '" + wanted + "', but this processor runs only " + names);
}

Choice chosenLayout() {
  const char* variable = std::getenv("BRT_CPU_LAYOUT");
  const std::string wanted = variable != nullptr ? variable : "";
  if (wanted.empty()) return Choice::Best;
  if (wanted == "gangs") return Choice::Gangs;
  if (wanted == "threads") return Choice::Threads;
  if (wanted == "planes") return Choice::Planes;
  throw device::Error("BRT_CPU_LAYOUT is '" + wanted + "', which is not 'gangs', 'threads' or 'planes'");
}

}  // namespace brcc::cpu
