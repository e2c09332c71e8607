// Binds recipes' streams and constants to a shader, and runs it.
#pragma once

#include "runtime/fusion/running/compose.h"
#include "runtime/fusion/running/results.h"

namespace brcc::fusion {

device::Ticket runAlone(const std::shared_ptr<Recipe>& recipe, Batch& batch);

/// The kernel is that of the composition. The recipes are those of the group's whole outline.
device::Ticket runFused(const Group& group, const Composition& composition, std::shared_ptr<Kernel> kernel,
                        Recipes recipes, Batch& batch);

/// For `Program::prepare`. It refers to nothing else.
BoundLaunch launchLike(const Group& group, const Composition& composition, Recipes recipes);

}  // namespace brcc::fusion
