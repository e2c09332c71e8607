// Stanford's API gives a program no way to ask for errors, so each is printed as it happens.
#pragma once

#include <string_view>

#include "runtime/brook/streams/stream_impl.h"

namespace brcc::stanford {

/// A message that only repeats the thread's last is left out.
void tell(std::string_view message);

/// Tells of the stream's errors, and clears them.
void tellErrorsOf(const brook::StreamData& stream);

/// Tells of whatever `action` throws.
void attempt(std::string_view operation, auto action) {
  try {
    action();
  } catch (const std::exception& cause) {
    tell(fmt::format("{}: {}\n", operation, cause.what()));
  }
}

}  // namespace brcc::stanford
