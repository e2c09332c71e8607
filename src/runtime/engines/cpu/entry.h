// What compiled code and the engine agree on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace brcc::cpu {

/// Runs columns [x0, x1) of rows [y0, y1), neither empty. In a compute shader a row is a group, and a column a thread.
/// `parameters` and `memories` follow the tables of the `lift::Kernel`. If the streams exceed the cache, inputs are
/// prefetched and outputs are written past it.
using EntryPoint = void (*)(const std::uint32_t* parameters, void* const* memories, std::byte* scratch,
                            std::uint32_t exceedsCache, std::uint32_t x0, std::uint32_t x1, std::uint32_t y0,
                            std::uint32_t y1);
inline constexpr const char* entrySymbol = "brook_kernel";

struct Needs {
  std::uint64_t gangSize;
  std::uint64_t scratchBytes;
};
inline constexpr const char* needsSymbol = "brook_needs";

inline constexpr std::size_t vectorAlignment = 64;
/// A gang reads whole vectors even where only its first thread is active, so this much follows every buffer.
inline constexpr std::size_t paddingBytes = 4096;

}  // namespace brcc::cpu
