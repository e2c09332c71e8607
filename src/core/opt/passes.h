// The optimiser. Each pass keeps every bit of every result, and says whether it changed anything.
#pragma once

#include <functional>

#include "core/ir/ir.h"

namespace brcc::opt {

/// Builds SSA: forwards Sets to Gets, drops the Sets that no Get sees, and gives each web its own variable.
bool promoteVariables(ir::Function& function);

/// Turns local arrays that are only indexed by constants into variables.
bool splitArrays(ir::Function& function);

/// Folds constants and branches, applies algebraic identities, divides by constants and numbers values.
bool simplify(ir::Function& function);

/// Replaces an `if` that only chooses between cheap values by selects.
bool flattenBranches(ir::Function& function);

struct Flattening {
  unsigned maxOperations;
  std::function<bool(const ir::Inst& branch)> suits;
  /// Beside the operations that are pure and cheap.
  std::function<bool(const ir::Inst& inst)> mayAlwaysRun;
};
/// The same by an engine's own rules.
bool flattenBranchesBy(ir::Function& function, const Flattening& rules);

/// Moves loop-invariant instructions out of loops.
bool hoistInvariants(ir::Function& function);

bool removeDeadCode(ir::Function& function);

// These three are for `--fast-math`, and the only passes that change results.
/// Multiplies by a reciprocal where that saves divisions.
bool shareReciprocals(ir::Function& function);
/// Takes minima and maxima by comparing, so that they may not ignore a NaN.
bool relaxExtremes(ir::Function& function);
/// Fuses multiplies with adds, and regroups constants.
bool relaxFloatingPoint(ir::Function& function);

struct Pass {
  std::string_view name;
  bool (*run)(ir::Function&);
};

inline constexpr std::array passTable = {Pass{"promote-variables", promoteVariables},
                                         Pass{"split-arrays", splitArrays},
                                         Pass{"simplify", simplify},
                                         Pass{"flatten-branches", flattenBranches},
                                         Pass{"hoist-invariants", hoistInvariants},
                                         Pass{"remove-dead-code", removeDeadCode},
                                         Pass{"share-reciprocals", shareReciprocals},
                                         Pass{"relax-extremes", relaxExtremes},
                                         Pass{"relax-floating-point", relaxFloatingPoint}};

/// Whether the verifier runs after each pass. It throws an internal error that names the pass.
enum class Verification : std::uint8_t { Off, On };

/// The exact passes, in their order.
void optimize(ir::Function& function, Verification verification = Verification::Off);
/// What `--fast-math` adds to them. A reduction keeps its exact extremes, so that a NaN hides no other element.
void optimizeInexactly(ir::Function& function, bool isReduction, Verification verification = Verification::Off);

}  // namespace brcc::opt
