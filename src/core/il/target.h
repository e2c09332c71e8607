// What one family of Radeons takes, of all that our engines run.
#pragma once

#include "core/il/diagnostic.h"
#include "core/il/program.h"
#include "core/support/target.h"

namespace brcc::il {

/// For a valid program. It is an error if the guide gives the target no such form, and a warning if the guide forbids
/// the form everywhere but has nothing to offer in its place.
void checkTarget(const Program& program, Target target, Diagnostics& diagnostics);

}  // namespace brcc::il
