// How a tile of a single-pass scan learns the total of those before it.
#pragma once

#include "compiler/emit/tile_group.h"

namespace brcc::emit {

struct LookBack {
  std::uint32_t uav;  ///< Of the group words.
  ir::Value tile, tiles;
  Fold fold;
};

/// Publishes the tile's `total`, and gives the fold of all earlier tiles, if there are any. It uses a slot of `shared`
/// for each thread.
lower::Values lookBack(lower::VectorBuilder& builder, const LookBack& chain, const SharedElements& shared,
                       const lower::Values& total);

}  // namespace brcc::emit
