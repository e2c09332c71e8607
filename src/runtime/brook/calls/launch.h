// From a call whose arguments have their surfaces to launches on a device, as docs/bindings.md lays down.
#pragma once

#include "runtime/brook/calls/domain.h"
#include "runtime/brook/calls/shader_edit.h"

namespace brcc::runtime {

/// Runs each pass of the technique that suits the surfaces.
void launch(Call& call, const Argument& leading, const Domain& domain);

/// Likewise for one step of a reduction, whose threads each fold a block of `factor` elements.
void launchFold(Call& call, const Argument& output, const Extent& threads, const Extent& factor,
                const ShaderEdit& edit);

/// Runs a tiled technique with a group for each tile of the domain.
void launchTiles(Call& call, const Argument& leading, const brook::TechniqueData& technique, const Domain& domain,
                 std::uint32_t tileLength);

}  // namespace brcc::runtime
