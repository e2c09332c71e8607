// Joins the shaders of a group into one, which engines run like any other.
#pragma once

#include "runtime/fusion/planning/group.h"

namespace brcc::fusion {

/// The group's stores are its outputs, or with a sink its UAVs.
struct Composition {
  /// A slot or a whole buffer of a step's constants.
  struct Constant {
    unsigned step, buffer, slot = 0;

    bool operator==(const Constant&) const = default;
  };

  explicit Composition(const Group& group);

  /// Each array is a buffer of its own.
  static constexpr std::uint32_t slotBuffer = 0, sizeBuffer = 1, firstArrayBuffer = 2;

  std::vector<Group::Operand> inputs;  ///< By resource.
  std::vector<Constant> slots;
  std::vector<device::ConstantSlot> sizes;
  std::vector<Constant> arrays;
  std::uint64_t foldedInputs = 0;  ///< For its launch.
  bool needsSizes = false;         ///< Otherwise it serves any group of the same shape.
  lift::Module module;             ///< Last, since making it fills the others.
};

}  // namespace brcc::fusion
