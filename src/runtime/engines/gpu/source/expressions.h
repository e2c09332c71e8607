// The IR's arithmetic as C, with the functions of OpenCL C. The preamble of another language defines those that it
// lacks.
#pragma once

#include <string>

#include "core/ir/ir.h"

namespace brcc::gpu {

struct Dialect;
struct Translation;

/// Where the languages differ in more than the names of functions.
struct Spellings {
  std::string (*preamble)(const Translation& translation, const Dialect& dialect);
  std::string_view kernel, function;    ///< What their definitions start with.
  std::string_view groupSize;           ///< The attribute that promises groups of {0} work-items.
  std::string_view global, local;       ///< Of pointers, with a space.
  std::string_view shared, restricted;  ///< Of a declaration in a group's memory, and of a pointer with no alias.
  std::string_view vector;              ///< A value of type {0} from the lanes {1}.
};

extern const Spellings openClC, cudaC;

/// For a dialect that `takesPtx`. No launch has 2 GiB of dynamic shared memory.
inline constexpr std::string_view unknownZeroInPtx = R"(uint unknown_zero(void) {
  uint bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes >> 31;
}
)";

/// A GPU reserves private memory for every thread that it could hold: on a large one, a thousand times this.
inline constexpr std::size_t privateBytesPerGpuGroup = 4 << 20;

/// A device's language, and what its compiler can be trusted to do.
struct Dialect {
  const Spellings* spellings = &openClC;
  bool ordersZeros = false;        ///< `fmin` and `fmax` put -0 below +0, which OpenCL leaves open.
  bool convertsNanToZero = false;  ///< In `convert_int_sat` and its like; Intel's driver and Oclgrind do not.
  bool takesPtx = false;           ///< As inline assembly.
  /// A kernel may start while the one before it is ending, if it waits for that before it touches memory.
  bool overlapsLaunches = false;
  /// In a kernel with barriers, PoCL adds more to loops that it takes to be uniform, and is sometimes wrong about that.
  bool synchronisesLoops = false;
  /// PoCL compiles a kernel both alone and in its loop over work-items, and a function that it calls only once.
  std::size_t maxInlinedInstructions = SIZE_MAX;
  std::size_t argumentBytes = 1024;
  std::size_t privateBytesPerGroup = SIZE_MAX;  ///< Beyond this, local arrays move to global memory.
  std::size_t pixelsPerGroup = 1;               ///< The most work-items in a group of a pixel shader.
};

/// Integers are `uint`, so that they wrap.
std::string_view typeName(ir::Type type);

/// A literal for a constant, and the name of anything else.
std::string nameOf(const ir::Function& function, ir::Value value);

/// For an instruction that only computes.
std::string expressionOf(const ir::Function& function, const ir::Inst& inst, const Dialect& dialect);

}  // namespace brcc::gpu
