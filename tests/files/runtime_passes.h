// Sends IL through all the passes of the runtime, as for a GPU, and shows what one of them does.
#pragma once

#include <cstdint>
#include <string>

namespace brcc::test {

/// The launch and every stream have this size, and elements of one word. A compute shader has a group for each row.
struct LaunchSize {
  std::uint32_t width = 8, height = 8;
};

/// The IR before and after the pass first changes it. Throws if it never does.
std::string beforeAndAfter(std::string_view pass, std::string_view il, LaunchSize size);

}  // namespace brcc::test
