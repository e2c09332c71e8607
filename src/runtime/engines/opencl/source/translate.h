// From a shader to OpenCL C 1.2.
#pragma once

#include "runtime/engines/opencl/source/expressions.h"
#include "runtime/engines/opencl/source/prelude.h"
#include "runtime/engines/opencl/source/tiling.h"
#include "runtime/lift/passes/assumptions.h"

namespace brcc::opencl {

inline constexpr const char* kernelName = "brook_kernel";

/// How many registers a work-item should be allowed.
enum class Registers : std::uint8_t {
  Usual,
  ForBatchedLoads,  ///< It has a light loop, unrolled so that many loads are in flight.
  All,              ///< It has a heavy loop, and there are too few others to use what it would save.
};

/// The kernel takes a buffer for each bound memory, and then its words: one for each parameter, the width and height of
/// the grid, and, if it `hasOffsets`, the offset in elements of each buffer. If it has `spillBytes`, a buffer with that
/// many for each work-item comes last.
struct Translation {
  std::string source;
  std::vector<lift::Memory> buffers;
  std::vector<lift::Parameter> parameters;
  Prelude prelude;
  lift::Assumptions assumptions;
  Tiling tiling = Tiling::Single;
  Registers registers = Registers::Usual;
  std::uint32_t groupSize = 0;    ///< Of a compute shader: the work-items of a group, which divide the shader's.
  bool hasWordsInBuffer = false;  ///< They are too many for an argument of their own.
  bool hasOffsets = false;
  bool usesDoubles = false;
  bool hasFences = false;
  bool hasLoops = false;
  bool isSparse = false;
  bool gathers = false;  ///< Whether it reads an input outside its own row.
  bool isInPlace = false;
  std::size_t localBytes = 0;
  std::size_t spillBytes = 0;  ///< Those of a work-item's local arrays, if they are too large for private memory.

  std::size_t wordCount() const { return parameters.size() + 2 + (hasOffsets ? buffers.size() : 0); }
};

/// With an `example`, the result runs only the launches that its assumptions hold for.
Translation translate(const lift::Shader& shader, const lift::Specialisation& specialisation, Placement placement,
                      const Dialect& dialect, const device::Launch* example = nullptr,
                      device::Observer* observer = nullptr);

}  // namespace brcc::opencl
