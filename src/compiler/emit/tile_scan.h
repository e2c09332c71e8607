// The running fold of a tile's elements, by one thread or by a group.
#pragma once

#include <functional>

#include "compiler/lower/vector_builder.h"

namespace brcc::emit {

/// Elements are words.
struct TileScan {
  using Values = lower::Values;
  using Fetched = std::vector<Values>;  ///< What an element is made from.

  ir::Value begin, end;  ///< The numbers of the tile's elements.
  Values carry;          ///< The fold of all before them.
  ir::Value hasCarry;    ///< It is true if the scan is exclusive.
  ir::Value isExclusive;
  bool isUnrolled;  ///< A thread of a group then fetches for a whole round at once, and keeps that until it stores.
  /// A group also calls these three beyond `end`, up to the end of its round.
  std::function<Fetched(ir::Value index)> fetch;
  std::function<Values(ir::Value index, const Fetched& fetched)> elementOf;
  std::function<void(ir::Value index, const Fetched& fetched, const Values& result)> store;
  std::function<Values(const Values& total, const Values& element)> fold;
};

void scanSerially(lower::VectorBuilder& builder, const TileScan& scan);

/// In each round the group loads `items` elements for each thread into shared memory, which starts at address 0.
void scanAsGroup(lower::VectorBuilder& builder, const TileScan& scan, std::uint32_t threads, std::uint32_t items);

constexpr std::uint32_t sharedWordsOfScan(std::uint32_t threads, std::uint32_t items, std::uint32_t elementWords) {
  return threads * (items + 2) * elementWords;
}

}  // namespace brcc::emit
