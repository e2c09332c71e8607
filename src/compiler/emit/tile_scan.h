// The running fold of a tile's elements, by one thread or by a group.
#pragma once

#include <functional>

#include "compiler/lower/vector_builder.h"

namespace brcc::emit {

/// Elements are words.
struct TileScan {
  using Values = lower::Values;

  ir::Value begin, end;  ///< The numbers of the tile's elements.
  Values carry;          ///< The fold of all before them.
  ir::Value hasCarry;    ///< It is true if the scan is exclusive.
  ir::Value isExclusive;
  /// A group also loads and stores beyond `end`, up to the end of its round.
  std::function<Values(ir::Value index)> load;
  std::function<void(ir::Value index, const Values& result)> store;
  std::function<Values(const Values& total, const Values& element)> fold;
};

void scanSerially(lower::VectorBuilder& builder, const TileScan& scan);

/// In each round the group loads `items` elements for each thread into shared memory, which starts at address 0.
void scanAsGroup(lower::VectorBuilder& builder, const TileScan& scan, std::uint32_t threads, std::uint32_t items);

constexpr std::uint32_t sharedWordsOfScan(std::uint32_t threads, std::uint32_t items, std::uint32_t elementWords) {
  return threads * (items + 2) * elementWords;
}

}  // namespace brcc::emit
