// What can be told about a number from the instructions that compute it.
#pragma once

#include <limits>

#include "runtime/lift/shader.h"

namespace brcc::lift {

/// Inclusive bounds of a value read as signed.
struct Range {
  std::int64_t least = std::numeric_limits<std::int32_t>::min();
  std::int64_t most = std::numeric_limits<std::int32_t>::max();

  bool isWithin(std::int64_t low, std::int64_t high) const { return least >= low && most <= high; }
  bool isNatural() const { return least >= 0; }
};

/// Of an operation on two integers.
Range combine(ir::Op op, Range a, Range b);

Range rangeOf(const Code& code, ir::Value value);

/// How many of the lowest bits are sure to be 0.
unsigned trailingZerosOf(const ir::Function& function, ir::Value value);

/// Optimises, and removes the minima, maxima, masks and comparisons that ranges decide.
void simplifyByRanges(Code& code);

}  // namespace brcc::lift
