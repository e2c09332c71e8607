// Tells compare.cmake what a test expects of the profile.
#pragma once

#include <cstdio>

namespace brcc::test {

inline void expectInProfile(const char* line, const char* engine = "any") {
  std::printf("profile on %s %s\n", engine, line);
}

}  // namespace brcc::test
