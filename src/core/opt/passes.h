// The optimiser. Each pass keeps every bit of every result, and says whether it changed anything.
#pragma once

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
/// The same for a machine whose threads mostly run both branches anyway.
bool flattenBranchesOfUpTo(ir::Function& function, unsigned operations);

/// Moves loop-invariant instructions out of loops.
bool hoistInvariants(ir::Function& function);

bool removeDeadCode(ir::Function& function);

// These two are for `--fast-math`, and the only passes that change results.
/// Multiplies by a reciprocal where that saves divisions.
bool shareReciprocals(ir::Function& function);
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
                                         Pass{"relax-floating-point", relaxFloatingPoint}};

/// Whether the verifier runs after each pass. It throws an internal error that names the pass.
enum class Verification : std::uint8_t { Off, On };

/// The exact passes, in their order.
void optimize(ir::Function& function, Verification verification = Verification::Off);
/// What `--fast-math` adds to them.
void optimizeInexactly(ir::Function& function, Verification verification = Verification::Off);

}  // namespace brcc::opt
