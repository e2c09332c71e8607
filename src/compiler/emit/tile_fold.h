// The total of a tile's elements, which a group folds in any order.
#pragma once

#include <functional>

#include "compiler/lower/vector_builder.h"

namespace brcc::emit {

/// Elements are words.
struct TileFold {
  using Values = lower::Values;

  ir::Value begin, end;  ///< The numbers of the tile's elements, of which there is at least one.
  std::uint32_t threads;
  std::uint32_t batch;                          ///< The elements that a thread loads at once.
  std::function<Values(ir::Value index)> load;  ///< It is also called beyond `end`.
  std::function<Values(const Values& total, const Values& element)> fold;
  std::function<void(const Values& total)> store;
};

/// It needs an element for each thread in shared memory, from address 0.
void foldAsGroup(lower::VectorBuilder& builder, const TileFold& tile);

}  // namespace brcc::emit
