#pragma once

#include <cstdlib>

namespace brcc::test {

/// Null removes it.
inline void setVariable(const char* name, const char* value) {
#ifdef _WIN32
  _putenv_s(name, value != nullptr ? value : "");
#else
  value != nullptr ? setenv(name, value, 1) : unsetenv(name);
#endif
}

}  // namespace brcc::test
