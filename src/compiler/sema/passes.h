// What is worked out from the checked tree. Not for use outside this folder.
#pragma once

#include "compiler/sema/check.h"

namespace brcc::sema {

/// Says whether the host can call a kernel, and in which forms. Every call in the module must have been checked.
std::optional<Launchable> checkLaunchable(const Function& kernel, const syntax::Item& item, Diagnostics& diagnostics);

}  // namespace brcc::sema
