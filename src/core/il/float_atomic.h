// IL adds to a float in memory by exchanging until no other thread came between. The compiler writes that loop in one
// way, and engines that can add floats in one step know it again.
#pragma once

#include <span>

#include "core/il/program.h"

namespace brcc::il {

struct FloatAddition {
  bool isShared = false;
  std::uint32_t memory = 0;  ///< The number of the UAV or of the shared array.
  Source address, addend;
  /// Neither source is in it. Its x is a guess at the old value; afterwards x and y are that value and z is all ones.
  Register scratch;

  using Loop = std::array<Instruction, 7>;
  Loop loop() const;
  Instruction exchange() const { return loop()[3]; }
  /// The addition whose loop `code` starts with, if any.
  static std::optional<FloatAddition> at(std::span<const Instruction> code);
};

}  // namespace brcc::il
