// What compiled code and the engine agree on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace brcc::cpu {

/// Where the elements of a memory start, and where their buffer ends. A gang may read whole vectors up to there, even
/// where only its first thread is active. The first element can be read even if there is none.
struct MemoryBounds {
  const std::byte* begin;
  const std::byte* end;
};

/// Runs columns [x0, x1) of rows [y0, y1), neither empty. In a compute shader a row is a group, and a column a thread.
/// `parameters` and `memories` follow the tables of the `lift::Kernel`. Atomics take locks if other cores run the same
/// launch on their memory.
using EntryPoint = void (*)(const std::uint32_t* parameters, const MemoryBounds* memories, std::byte* scratch,
                            std::uint32_t takesLocks, std::uint32_t x0, std::uint32_t x1, std::uint32_t y0,
                            std::uint32_t y1);
inline constexpr const char* entrySymbol = "brook_kernel";

struct Needs {
  std::uint64_t gangSize;
  std::uint64_t scratchBytes;
};
inline constexpr const char* needsSymbol = "brook_needs";

inline constexpr std::size_t vectorAlignment = 64;

}  // namespace brcc::cpu
