// Joins the shaders of a group into one, which engines run like any other.
#pragma once

#include "runtime/fusion/planning/group.h"

namespace brcc::fusion {

/// The group's stores are its outputs, or with a sink the UAVs after the sink's own.
struct Composition {
  /// A slot or a whole buffer of a step's constants.
  struct Constant {
    unsigned step, buffer, slot = 0;

    bool operator==(const Constant&) const = default;
  };

  /// `group` is `whole`, or one of the stages that it runs in.
  Composition(const Group& group, const Group& whole);

  /// The shifts are for a band: slot 0 has its first row, and slot n + 1 that of the window of resource n. Each array
  /// is a buffer of its own.
  static constexpr std::uint32_t slotBuffer = 0, sizeBuffer = 1, shiftBuffer = 2, firstArrayBuffer = 3;

  std::vector<Group::Operand> inputs;  ///< By resource.
  std::vector<Constant> slots;
  std::vector<device::ConstantSlot> sizes;
  std::vector<Constant> arrays;
  lift::Module module;  ///< Last, since making it fills the others.
};

}  // namespace brcc::fusion
