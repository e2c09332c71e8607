// Schedules a group that runs in bands, and shares its rows among a CPU's cores.
#pragma once

#include "runtime/fusion/planning/costs.h"
#include "runtime/fusion/planning/reach.h"
#include "runtime/fusion/running/strip.h"

namespace brcc::fusion {

/// If there are enough rows, each core works down strips of its own, and so waits for no other. Only the margins of
/// the strips are computed twice. Otherwise the cores share each band.
class Bands {
public:
  Bands(const Group& group, std::span<const Stage> stages, Recipes recipes, const Rates& rates);

  /// Otherwise some stencil reaches too far, with these constants.
  bool arePossible() const { return arePossible_; }
  device::Ticket run(Programs programs, device::Device& device, MemoryPool& pool) const;

private:
  Reach reachOf(Group::Operand input);
  void keepAheadOfOverwriter(Group::Operand input);
  void keepProducerAhead(Group::Operand input);
  std::uint32_t stripsFor(std::uint32_t cores) const;

  const Group& group_;
  const Rates& rates_;
  Schedule schedule_;
  bool arePossible_ = true;
  /// The most rows beyond either end of a strip that it computes, or reads from a stream that the group overwrites.
  std::uint32_t halo_ = 0;
};

}  // namespace brcc::fusion
