// What is worked out from the checked tree. Each pass gets only functions without errors. Not for use outside this
// folder.
#pragma once

#include "compiler/sema/check.h"

namespace brcc::sema {

/// Warns of variables that are read, and of outputs and results that are handed back, before they have a value.
void checkAssignments(const Function& function, Diagnostics& diagnostics);

/// Warns of statements such as `x == a;`.
void checkEffects(const Function& function, Diagnostics& diagnostics);

/// Warns of updates such as `bins[value] += 1`, in a kernel that the host calls and in all that it calls.
void checkUpdates(const Function& kernel, Diagnostics& diagnostics);

/// Places the shared variables of a compute kernel, in slices if R7xx can run it.
void layOutSharedMemory(Function& kernel, const Options& options, Diagnostics& diagnostics);

/// Gives ints to the subscripts and casts that take a position from `indexof`. It gets the whole module.
void keepPositionsExact(Module& module);

/// Whether any other use of `indexof`, in the kernel or what it calls, would go wrong if the float were rounded.
bool needsExactFloatPositions(const Function& kernel);

/// Says whether the host can call a kernel, and in which forms.
std::optional<Launchable> checkLaunchable(const Function& kernel, Diagnostics& diagnostics);

}  // namespace brcc::sema
