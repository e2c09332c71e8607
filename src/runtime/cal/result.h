// Between exceptions and CAL's result codes.
#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <stdexcept>
#include <string>

#include "CAL/cal.h"
#include "core/system/export.h"

namespace brcc::cal {

/// The version of CAL whose core API this is. Programs stop, or turn features off, below some build numbers.
inline constexpr CALuint majorVersion = 1, minorVersion = 4, implementationVersion = 815;

class BROOK_EXPORTED_EXCEPTION Failure : public std::runtime_error {
public:
  template <class... Arguments>
  Failure(CALresult code, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)), code_(code) {}

  CALresult code() const { return code_; }

private:
  CALresult code_;
};

/// Keeps a message in plain characters, since programs still call CAL while threads' objects are being destroyed.
class LastError {
public:
  const char* text() const { return text_; }

  CALresult guard(auto action) {
    try {
      action();
      return CAL_RESULT_OK;
    } catch (const std::exception& error) {
      std::snprintf(text_, sizeof text_, "%s", error.what());
      const auto* failure = dynamic_cast<const Failure*>(&error);
      return failure != nullptr ? failure->code() : CAL_RESULT_ERROR;
    }
  }

private:
  char text_[2048] = "no error";
};

template <class T>
T& required(T* pointer) {
  if (pointer == nullptr) throw Failure(CAL_RESULT_INVALID_PARAMETER, "an argument is a null pointer");
  return *pointer;
}

/// Zeroes an output, as CAL leaves it when a call fails.
template <class T>
T& cleared(T* output) {
  return required(output) = T{};
}

inline void getVersion(CALuint* major, CALuint* minor, CALuint* imp) {
  required(major) = majorVersion;
  required(minor) = minorVersion;
  required(imp) = implementationVersion;
}

}  // namespace brcc::cal
