// Runs the body of a reduction inside the compiler, on values that the caller chooses.
#pragma once

#include <functional>

#include "compiler/lower/lower.h"

namespace brcc::lower {

/// The scalars of an element, in order.
using Components = llvm::SmallVector<sema::Number, 4>;

/// All that a run of the body depends on, beside the result so far and the element.
struct Circumstances {
  std::uint64_t seed = 0;  ///< Chooses the kernel's constants, and what its gathers hold.
  /// Some comparisons that the result has no part in give the opposite answer. That reaches the code behind a condition
  /// which few values meet.
  bool flipsConditions = false;
};

class ReductionBody {
public:
  /// Gives a value of the type for each key, and always the same.
  using Draw = std::function<sema::Number(sema::Scalar scalar, std::uint64_t key)>;

  /// The reduction's input and result have one type.
  ReductionBody(const sema::Function& reduction, MathLibrary& library, Diagnostics& diagnostics, Draw draw);

  const std::vector<sema::Scalar>& scalars() const { return scalars_; }

  /// The new result; nothing if the body loops for too long.
  std::optional<Components> apply(const Components& total, const Components& element, Circumstances circumstances);
  /// The instructions that have been run.
  std::uint64_t steps() const { return steps_; }

  /// As a shader holds them.
  Values wordsOf(const Components& components) const;

private:
  class Interpreter;

  Draw draw_;
  std::vector<sema::Scalar> scalars_;
  ir::Function function_;
  std::uint64_t steps_ = 0;
};

/// True only if swapping the result and the element leaves the same computation, or the same choice of the lesser or
/// the greater.
bool isCommutative(const sema::Function& reduction, MathLibrary& library, Diagnostics& diagnostics);

/// Spreads neighbouring keys over all bits.
constexpr std::uint64_t scramble(std::uint64_t key) {
  constexpr std::uint64_t goldenRatio = 0x9E3779B97F4A7C15;
  for (int round = 0; round < 3; ++round) key = ((key ^ key >> 32) + 1) * goldenRatio;
  return key ^ key >> 32;
}

}  // namespace brcc::lower
