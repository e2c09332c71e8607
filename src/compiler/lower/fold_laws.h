// Finds out how a reduction may be spread over threads and still mean what its loop means.
#pragma once

#include "compiler/lower/lower.h"
#include "compiler/sema/reduction_parts.h"
#include "core/signature/signature.h"
#include "core/support/dialect.h"

namespace brcc::lower {

struct FoldLaws {
  /// One component of three elements, and what their two groupings give.
  struct Counterexample {
    std::string elements, left, right;
  };

  sema::FoldPlan plan;
  signature::Order order = signature::Order::Kept;  ///< For the operator, if the plan replaces the body.
  std::vector<std::uint32_t> identity;              ///< The words of an element; none if it is not known.
  std::optional<Counterexample> counterexample;     ///< If the order is `Sequential`.
};

FoldLaws findFoldLaws(const sema::Function& reduction, Dialect dialect, MathLibrary& library, Diagnostics& diagnostics);

}  // namespace brcc::lower
