// Joins the shaders of a group into one, as IL: engines run it like any other.
#pragma once

#include "runtime/fusion/group.h"

namespace brcc::fusion {

/// The group's stores are its outputs, or with a sink the UAVs after the sink's own.
struct Composition {
  /// A slot or a whole buffer of a step's constants.
  struct Constant {
    unsigned step, buffer, slot = 0;

    bool operator==(const Constant&) const = default;
  };

  /// The shifts are for a band. The first moves the pixel to the band's rows, and slot n + 1 moves the samples of
  /// resource n into its window. Each array is a buffer of its own.
  static constexpr std::uint32_t slotBuffer = 0, sizeBuffer = 1, shiftBuffer = 2, firstArrayBuffer = 3;

  std::string il;
  std::vector<Group::Operand> inputs;  ///< By resource.
  std::vector<Constant> slots;
  std::vector<device::ConstantSlot> sizes;
  std::vector<Constant> arrays;
};

/// `group` is `whole`, or one of the stages that it runs in.
Composition compose(const Group& group, const Group& whole);

}  // namespace brcc::fusion
