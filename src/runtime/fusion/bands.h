// Runs the stages of a group in turns, a few rows at a time, so that what passes between them stays in a CPU's cache.
#pragma once

#include "runtime/fusion/costs.h"
#include "runtime/fusion/launches.h"
#include "runtime/fusion/reach.h"

namespace brcc::fusion {

/// A stage that a stencil reads keeps a few rows ahead of it. Its result, unless the group stores that, is only a
/// window of rows that slides down. Where it can, each core works down strips of its own, and so waits for no other.
/// Only the rows at which strips meet are computed twice.
class Bands {
public:
  using Programs = std::span<const std::shared_ptr<device::Program>>;

  Bands(const Group& group, std::span<const Stage> stages, Recipes recipes, const Rates& rates);

  /// Otherwise some stencil reaches too far, with these constants.
  bool arePossible() const { return arePossible_; }
  device::Ticket run(Programs programs, device::Device& device, MemoryPool& pool) const;

private:
  class Strip;

  /// The rows that a stage must have computed beyond those of the last one.
  struct Margins {
    std::uint32_t above = 0, below = 0;
  };
  struct Window {
    Group::Operand output;
    std::size_t stage;
    std::uint32_t trail = 0;  ///< The rows above the band that are still read.
  };

  Reach reachOf(Group::Operand input);
  void keepAheadOfOverwriter(Group::Operand input);
  void keepProducerAhead(Group::Operand input);
  /// Null if the value is stored.
  std::optional<std::size_t> windowOf(unsigned value) const;
  bool overwritesRowsOfOtherStrips() const;
  std::uint32_t stripsFor(std::uint32_t cores) const;

  const Group& group_;
  std::span<const Stage> stages_;
  Recipes recipes_;
  const Rates& rates_;
  const Frame frame_;
  bool arePossible_ = true;
  std::vector<Margins> margins_;
  std::vector<Window> windows_;
};

}  // namespace brcc::fusion
