// From a shader to the C of a GPU.
#pragma once

#include "runtime/engines/gpu/source/expressions.h"
#include "runtime/engines/gpu/source/prelude.h"
#include "runtime/engines/gpu/source/tiling.h"
#include "runtime/lift/passes/interior.h"

namespace brcc::gpu {

inline constexpr const char* kernelName = "brook_kernel";

/// Without an allowance of registers, NVIDIA's compiler saves them by waiting for each load before it starts the next.
/// The first is for a light loop, unrolled so that many loads are in flight; the second for a work-item that runs
/// several threads or rows of a stencil; the third for a heavy loop, where there are too few other work-items to use
/// what it would save.
inline constexpr std::uint32_t registersForBatchedLoads = 64, registersForTiles = 128, allRegisters = 255;

/// The kernel takes a buffer for each bound memory. If it has `spillBytes`, one with that many for each work-item
/// follows. Its words come last: one for each parameter, the three sides of the grid, where in the grid this slice
/// of the launch starts in x, y and z, and, if it `hasOffsets`, the offset in elements of each buffer.
struct Translation {
  std::string source;
  std::vector<lift::Memory> buffers;
  std::vector<lift::Parameter> parameters;
  Prelude prelude;
  std::unique_ptr<lift::Interior> interior;
  Tiling tiling = Tiling::Single;
  std::uint32_t registers = 0;    ///< 0 leaves it to the compiler.
  std::uint32_t groupSize = 0;    ///< Of a compute shader: the work-items of a group, which divide the shader's.
  bool hasWordsInBuffer = false;  ///< They are too many for an argument of their own.
  bool hasOffsets = false;
  bool usesDoubles = false;
  bool hasFences = false;
  bool addsFloats = false, addsDoubles = false;
  bool hasWideAtomics = false;
  bool hasLoops = false;
  bool isSparse = false;
  bool wantsManyGroups = false;  ///< Some run while others wait, so `registers` is a limit.
  bool gathers = false;          ///< Whether it reads an input outside its own row.
  bool gathersPlanes = false;    ///< Or outside its own plane.
  bool startsEarly = false;      ///< See `Dialect::overlapsLaunches`.
  bool preparesEarly = false;    ///< It also finds its indices before it waits, which takes more registers.
  /// No work writes its inputs while it runs, so the compiler may load them sooner, and through any cache.
  bool hasStableInputs = false;
  std::size_t localBytes = 0;
  std::size_t spillBytes = 0;  ///< Those of a work-item's local arrays, if they are too large for private memory.

  std::size_t sliceWord() const { return parameters.size() + 3; }
  std::size_t wordCount() const { return sliceWord() + 3 + (hasOffsets ? buffers.size() : 0); }
};

/// With an `example`, the result may be for launches with an interior like its own.
Translation translate(const lift::Shader& shader, const lift::Specialisation& specialisation, Placement placement,
                      const Dialect& dialect, const lift::OrderedLaunch* example = nullptr,
                      device::Observer* observer = nullptr);

}  // namespace brcc::gpu
