// Runs the launches of a reduction.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// The kernels that the launches of a reduction or a scan run. A body such as `r += a * a` cannot take partial results
/// as elements, so its descriptor has two other reductions: the operator alone, and one that maps each element before
/// it applies the operator. Any other body serves for both.
struct FoldKernels {
  static FoldKernels of(const Call& call, const Argument& input);

  /// If so, even an element that is folded with no other must go through a launch.
  bool mapsElements() const { return forElements.descriptor != forPartials.descriptor; }
  FoldKernels afterMapping() const { return {forPartials, forPartials}; }

  KernelCode forElements, forPartials;
};

/// Folds each block of `factor` elements of `source` into an element of `target`, which is dense. Both are on the
/// device. It leaves the two arguments with other regions.
void foldBlocks(Call& call, const FoldKernels& kernels, Region source, Region target, const Extent& factor);

}  // namespace brcc::runtime
