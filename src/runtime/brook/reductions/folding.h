// Runs the launches of a reduction, one dimension after another.
#pragma once

#include "runtime/brook/reductions/reduction_parts.h"

namespace brcc::runtime {

/// Folds each block of `factor` elements of the input into an element of the output. Both have surfaces, and the
/// output is unbroken. It may leave `parts` taking partial results.
void foldBlocks(Call& call, ReductionParts& parts, Argument& input, Argument& output, const Extent& factor);

}  // namespace brcc::runtime
