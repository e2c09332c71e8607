// The running fold of a tile's elements, by one thread or by a group.
#pragma once

#include "compiler/emit/tile_group.h"

namespace brcc::emit {

struct TileScan {
  using Values = lower::Values;
  using Fetched = std::vector<Values>;  ///< What an element is made from.

  ir::Value begin, end;  ///< The numbers of the tile's elements.
  Values carry;          ///< The fold of all before them.
  ir::Value hasCarry;    ///< An exclusive scan has one, or else looks back.
  ir::Value isExclusive;
  /// A group also calls these three beyond `end`, up to the end of its round.
  std::function<Fetched(ir::Value index)> fetch;
  std::function<Values(ir::Value index, const Fetched& fetched)> elementOf;
  std::function<void(ir::Value index, const Fetched& fetched, const Values& result)> store;
  Fold fold;
};

void scanSerially(lower::VectorBuilder& builder, const TileScan& scan);

/// How a group scans. In each round it loads `items` elements for each thread into shared memory.
struct GroupPlan {
  std::uint32_t threads, mostItems;
  ir::Value items;
  bool isUnrolled = false;    ///< A thread then fetches for a whole round at once.
  bool keepsFetched = false;  ///< And keeps that until it stores, for which `items` must be `mostItems`.
  ir::Value looksBack;        ///< If so, the tile is one round, and this gives the total before it from its own.
  std::function<lower::Values(const SharedElements& shared, const lower::Values& total)> totalBefore;
};

/// The slots from `threads` to twice that are not written before the first barrier.
void scanAsGroup(lower::VectorBuilder& builder, const TileScan& scan, const GroupPlan& plan);

constexpr std::uint32_t sharedWordsOfScan(std::uint32_t threads, std::uint32_t items, std::uint32_t elementWords) {
  return threads * (items + 2) * elementWords;
}

}  // namespace brcc::emit
