// Runs the stages of a group in turns, a few rows at a time, so that what passes between them stays in a CPU's cache.
#pragma once

#include "runtime/fusion/launches.h"
#include "runtime/fusion/reach.h"

namespace brcc::fusion {

/// A stage that a stencil reads keeps a few rows ahead of it. Its result, unless the group stores that, is only a
/// window of rows that slides down. No row is computed twice.
class Bands {
public:
  Bands(const Group& group, std::span<const Stage> stages, Recipes recipes, std::uint32_t rows);

  /// Otherwise some stencil reaches too far, with these constants.
  bool arePossible() const { return arePossible_; }
  device::Ticket run(std::span<const std::shared_ptr<device::Program>> programs, device::Device& device,
                     MemoryPool& pool);

private:
  struct Progress {
    std::uint32_t lead = 0;  ///< In rows, over the band.
    std::uint32_t done = 0;
  };
  struct Window {
    Group::Operand output;
    std::size_t stage;
    std::uint32_t trail = 0;  ///< The rows above the band that are still read.
    std::uint32_t top = 0;
    Memory memory;
  };

  Reach reachOf(Group::Operand input);
  void keepAheadOfOverwriter(Group::Operand input);
  void keepProducerAhead(Group::Operand input);
  Window* windowOf(unsigned value);
  std::size_t rowBytesOf(const Window& window) const;
  void slide(Window& window, std::uint32_t band, device::Device& device) const;
  device::Ticket advance(std::size_t stage, std::uint32_t end, BoundLaunch& bound, device::Program& program);

  const Group& group_;
  std::span<const Stage> stages_;
  Recipes recipes_;
  const Frame frame_;
  std::uint32_t rows_;
  bool arePossible_ = true;
  std::vector<Progress> progress_;
  std::vector<Window> windows_;
};

}  // namespace brcc::fusion
