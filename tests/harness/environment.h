#pragma once

#include <cstdlib>
#include <string_view>

namespace brcc::test {

inline bool runsOn(std::string_view engine) {
  const char* selected = std::getenv("BRT_RUNTIME");
  return selected != nullptr && selected == engine;
}

/// Null removes it.
inline void setVariable(const char* name, const char* value) {
#ifdef _WIN32
  _putenv_s(name, value != nullptr ? value : "");
#else
  value != nullptr ? setenv(name, value, 1) : unsetenv(name);
#endif
}

}  // namespace brcc::test
