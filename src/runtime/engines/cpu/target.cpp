#include "runtime/engines/cpu/target.h"

#include <cstdlib>
#include <string>

#include "runtime/device/device.h"

namespace brcc::cpu {

std::vector<Target> supportedTargets() {
  std::vector<Target> targets;
#if defined(__x86_64__)
  const bool hasAvx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  if (hasAvx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    targets.push_back({"avx512", "x86-64-v4", "avx512f", 16, 32, true, "llvm.x86.avx512.permvar.si.512", true});
  }
  if (hasAvx2) targets.push_back({"avx2", "x86-64-v3", "avx2", 8, 16, true, "llvm.x86.avx2.permd"});
  if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt"))
    targets.push_back({"sse4", "x86-64-v2", "sse4", 4, 16});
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
  throw device::Error("BRT_CPU_LAYOUT is '" + wanted + "', which is neither 'gangs' nor 'threads'");
}

}  // namespace brcc::cpu
