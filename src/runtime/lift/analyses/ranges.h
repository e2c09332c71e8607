// What can be told about a number from the instructions that compute it.
#pragma once

#include <algorithm>
#include <limits>

#include "runtime/device/device.h"
#include "runtime/lift/shader.h"

namespace brcc::lift {

/// Inclusive bounds of a value read as signed.
struct Range {
  std::int64_t least = std::numeric_limits<std::int32_t>::min();
  std::int64_t most = std::numeric_limits<std::int32_t>::max();

  static Range exactly(std::int64_t number) { return {number, number}; }

  bool isExact() const { return least == most; }
  bool operator==(const Range&) const = default;
  bool isWithin(std::int64_t low, std::int64_t high) const { return least >= low && most <= high; }
  bool isNatural() const { return least >= 0; }
};

inline Range hull(Range a, Range b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }
inline Range intersection(Range a, Range b) { return {std::max(a.least, b.least), std::min(a.most, b.most)}; }

/// Of an operation on two integers, or on two truth values as 0 and 1.
Range combine(ir::Op op, Range a, Range b);

/// The operation on integers that does what one on small whole floats does.
std::optional<ir::Op> onIntegers(ir::Op op);

/// What an operation on two integers comes to, if their ranges decide that. For the conversion of a float to an
/// integer, `First` is that float's own arithmetic, done on integers.
struct Outcome {
  enum Kind : std::uint8_t { Unknown, First, Second, Constant };

  Kind kind = Unknown;
  std::uint8_t number = 0;  ///< The constant; or for a remainder, how often the second operand is taken from the first.

  bool isOperand() const { return kind == First || kind == Second; }
  bool operator==(const Outcome&) const = default;
};

/// Whether `outcomeOf` can ever tell anything of it.
bool mayBeIdle(ir::Op op);
Outcome outcomeOf(ir::Op op, Range a, Range b);
ir::Value resultOf(ir::Factory& factory, const ir::Inst& inst, Outcome outcome);

Range rangeOf(const Code& code, ir::Value value);
/// Of the words that are loaded from such channels.
Range rangeOf(device::Channel channel);

/// How many of the lowest bits are sure to be 0.
unsigned trailingZerosOf(const ir::Function& function, ir::Value value);

/// Optimises, and removes the minima, maxima, masks and comparisons that ranges decide.
void simplifyByRanges(Code& code);

}  // namespace brcc::lift
