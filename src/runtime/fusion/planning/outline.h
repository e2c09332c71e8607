// Recipes that are about to run, as plain data: all that their plan depends on, and so the key to it.
#pragma once

#include <compare>

#include "runtime/fusion/recipe.h"

namespace brcc::fusion {

/// How a view lays the elements of a buffer on pixels.
struct Frame {
  std::uint64_t first = 0;
  std::uint32_t width = 0, height = 0, pitch = 0, missing = 0;

  static Frame of(const device::View& view);
  /// The same elements of a buffer that `view` starts in.
  device::View over(const device::View& view) const;

  std::uint64_t count() const { return std::uint64_t{width} * height - missing; }
  std::uint64_t last() const { return std::uint64_t{pitch} * (height - 1) + width - missing - 1; }
  /// Rows may overlap.
  std::uint64_t distinctElements() const { return std::min(count(), last() + 1); }
  /// Whether pixel (x, y) is element y * width + x.
  bool isDense() const { return first == 0 && pitch == width; }
  bool isShiftOf(const Frame& other) const { return Frame{other.first, width, height, pitch, missing} == other; }
  auto operator<=>(const Frame&) const = default;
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
    bool isSink = false;
    std::uint64_t foldedInputs = 0;
    unsigned uavs = 0;

    auto operator<=>(const Step&) const = default;
  };

  /// The recipes are in order, and include all those behind their inputs.
  explicit Outline(Recipes recipes);

  bool isWhole(const Access& access) const {
    return access.frame.isDense() && access.frame.count() * access.format.bytes() == values[access.value].bytes;
  }
  auto operator<=>(const Outline&) const = default;

  std::vector<Value> values;
  std::vector<Step> steps;
};

}  // namespace brcc::fusion
