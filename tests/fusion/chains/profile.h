// Tells compare.cmake what a test expects of the profile.
#pragma once

#include <cstdio>
#include <initializer_list>

namespace brcc::test {

inline void expectInProfile(const char* line, const char* engine = "any") {
  std::printf("profile on %s %s\n", engine, line);
}

/// `cuda` folds a stream as small as a test's in groups, which take in no maps.
inline void expectFusedReduction(const char* line) {
  for (const char* engine : {"cpu", "opencl"}) expectInProfile(line, engine);
}

}  // namespace brcc::test
