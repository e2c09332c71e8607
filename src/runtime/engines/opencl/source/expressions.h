// The IR's arithmetic as OpenCL C.
#pragma once

#include <string>

#include "core/ir/ir.h"

namespace brcc::opencl {

/// What a device's OpenCL C can be trusted to do.
struct Dialect {
  bool ordersZeros = false;        ///< `fmin` and `fmax` put -0 below +0, which OpenCL leaves open.
  bool convertsNanToZero = false;  ///< In `convert_int_sat` and its like; Intel's driver and Oclgrind do not.
  bool hasDoubles = false;
  bool takesPtx = false;  ///< As inline assembly.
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

}  // namespace brcc::opencl
