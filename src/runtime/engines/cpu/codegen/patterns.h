// Indices that differ between the threads of every vector in the same way, such as `x ^ distance` or `x / 2`.
//
// If each bit of f(x) is made from at most one bit of x, as by shifts and by masks that all threads share, then
// f(X + lane) = f(X) + f(lane) - f(0) for any X that is a multiple of the vector's length. Sums and multiples of such
// terms keep that. So each vector needs only the scalar f(X), and the *pattern* f(lane) leaves the loop over a row,
// together with the tests of whether it is consecutive or fits one vector.
#pragma once

#include <optional>

#include "runtime/engines/cpu/codegen/values.h"

namespace brcc::cpu {

/// If it `holds`, the threads of a part have its start plus the offsets.
struct Pattern {
  Parts starts;  ///< Scalars.
  llvm::Value* offsets;
  llvm::Value* reach;          ///< The greatest offset. The least is 0.
  llvm::Value* isConsecutive;  ///< The offsets count up.
  llvm::Value* holds;          ///< The gang is aligned, each divisor is a power of two, and no clamp does anything.
};

/// Null unless the index `hasPattern`. `column` is that of the gang's first thread.
std::optional<Pattern> patternOf(Gang& gang, Values& values, const ir::Function& function, const lift::Shapes& shapes,
                                 llvm::Value* column, ir::Value index);

}  // namespace brcc::cpu
