// Runs the stages of a group in turns, a few rows at a time, so that what passes between them stays in a CPU's cache.
#pragma once

#include "runtime/fusion/running/launches.h"

namespace brcc::fusion {

using Programs = std::span<const std::shared_ptr<device::Program>>;

/// A stage that a stencil reads keeps a few rows ahead of it. Its result, unless the group stores that, is only a
/// window of rows that slides down.
struct Schedule {
  /// The rows that a stage must have computed beyond those of the last one.
  struct Margins {
    std::uint32_t above = 0, below = 0;
  };
  struct Reader {
    std::size_t stage;
    std::uint32_t reachAbove;
  };
  struct Window {
    Group::Operand output;
    std::size_t stage;
    std::vector<Reader> readers;
  };

  /// Null if the value is stored.
  std::optional<std::size_t> windowOf(unsigned value) const;
  std::size_t rowBytesOf(Group::Operand output) const;

  const Group& group;
  std::span<const Stage> stages;
  Recipes recipes;
  std::vector<Margins> margins;
  std::vector<Window> windows;
};

struct Strip {
  std::uint32_t begin, end;
  std::uint32_t bandRows;
};

/// Computes the strip's rows and their margins. `stored` has, by value, the memory of what the group stores.
device::Ticket runStrip(const Schedule& schedule, const Strip& strip, Programs programs, device::Device& device,
                        std::span<device::Buffer* const> stored);

}  // namespace brcc::fusion
