// Recipes that are about to run, as plain data: all that their plan depends on, and so the key to it.
#pragma once

#include <compare>
#include <utility>

#include "runtime/fusion/recipe.h"

namespace brcc::fusion {

/// How a view arranges the elements of a buffer.
struct Frame {
  static Frame of(const device::View& view);
  /// This arrangement of the elements that a dense view has.
  device::View over(const device::View& view) const;

  std::uint64_t count() const { return countOf(size); }
  /// Whether the position with x fastest is the element's index.
  bool isDense() const { return first == 0 && isUnbroken(size, strides); }
  /// Whether it has the first elements of the buffer, in any order of the axes.
  bool isCompact() const {
    return first == 0 && std::cmp_equal(Span(size, strides).after + 1, count()) && std::ranges::min(strides) > 0;
  }
  bool isShiftOf(const Frame& other) const { return size == other.size && strides == other.strides; }
  /// For each axis of a dense frame over the same buffer, one whose index is the position along that axis. Null if a
  /// line of this frame runs across the rows of that one.
  std::optional<std::array<Frame, maxRank>> splitAlong(const Frame& dense) const;
  auto operator<=>(const Frame&) const = default;

  std::uint64_t first = 0;
  Extent size{};
  Strides strides{};  ///< Along an axis of one element it is that of a dense view.
};

struct Outline {
  struct Value {
    std::size_t bytes = 0;
    std::optional<unsigned> producer;  ///< A step, if it is not stored yet.
    unsigned output = 0;
    bool isKept = false;  ///< By a stream, or by a recipe that is not among the steps.
    bool isWanted = false;

    auto operator<=>(const Value&) const = default;
  };
  struct Access {
    unsigned value;
    Frame frame;  ///< Where it starts in a stored value matters only as 0 or 1.
    device::Format format;

    auto operator<=>(const Access&) const = default;
  };
  struct Step {
    std::shared_ptr<const Traits> traits;
    std::uint64_t threads = 0;
    std::vector<Access> inputs, outputs;
    /// It may take its producers in, but ends its group: a launch that runs at once, or one that writes a part.
    bool isSink = false;
    std::vector<unsigned> changedValues;  ///< What the latter's outputs held before.
    std::uint64_t foldedInputs = 0;

    auto operator<=>(const Step&) const = default;
  };

  /// The recipes are in order, and include all those behind their inputs.
  explicit Outline(Recipes recipes);

  bool isWhole(const Access& access) const {
    return access.frame.isCompact() && access.frame.count() * access.format.bytes() == values[access.value].bytes;
  }
  /// The same with sizes that only tell which are equal, and how large the launches roughly are. Null unless every
  /// view is a whole stream, since only then does a group depend on no more than that.
  std::optional<Outline> shape() const;
  auto operator<=>(const Outline&) const = default;

  std::vector<Value> values;
  std::vector<Step> steps;
};

}  // namespace brcc::fusion
