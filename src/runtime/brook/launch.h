// From a call whose arguments have their surfaces to launches on a device, as docs/bindings.md lays down.
#pragma once

#include "runtime/brook/domain.h"

namespace brcc::runtime {

/// Runs each pass of the technique that suits the surfaces. Only a reduction has a `factor`.
void launch(Call& call, const Argument& leading, const Domain& domain, const Extent& factor = unitShape);

}  // namespace brcc::runtime
