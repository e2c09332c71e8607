// The total of a tile's elements, which a group folds in any order.
#pragma once

#include "compiler/emit/tile_group.h"

namespace brcc::emit {

struct TileFold {
  using Values = lower::Values;

  ir::Value begin, end;  ///< The numbers of the tile's elements, of which there is at least one.
  std::uint32_t threads;
  std::uint32_t batch;                          ///< The elements that a thread loads at once.
  std::function<Values(ir::Value index)> load;  ///< It is also called beyond `end`.
  Fold fold;
};

/// The first thread gets the total. It needs an element for each thread in shared memory.
lower::Values foldAsGroup(lower::VectorBuilder& builder, const TileFold& tile);

}  // namespace brcc::emit
