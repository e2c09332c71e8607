// Finds the work on bytes and shorts that a gang can do in lanes of 8 or 16 bits, so that a register holds more
// threads.
//
// The IR has only words. A *narrow* value is held as its low bits. Those of a sum, product or bitwise result follow
// from the low bits of its operands. To compare, shift right or divide needs whole operands, and interval analysis must
// then show that they fit. A store is narrow if all that it is made from can be, back to loads and uniform values.
#pragma once

#include "runtime/lift/analyses/ranges.h"
#include "runtime/lift/analyses/shapes.h"

namespace brcc::cpu {

class NarrowLanes {
public:
  /// Nothing is narrow.
  NarrowLanes() = default;
  NarrowLanes(const lift::Kernel& kernel, const lift::Shapes& shapes);

  /// Of each narrow value.
  unsigned bits() const { return bits_; }
  /// For a load, a store or an operation that differs between threads.
  bool isNarrow(ir::Value value) const { return !isNarrow_.empty() && isNarrow_[value]; }
  bool coversAllStores() const { return coversAllStores_; }

  /// These are for an instruction that needs whole operands. One that is uniform must be clamped to that range.
  lift::Range rangeOfOperands(const ir::Inst& inst) const;
  bool readsAsSigned(const ir::Inst& inst) const;

private:
  lift::Range findRange(const lift::Kernel& kernel, ir::Value value) const;
  unsigned bitsNeededBy(const lift::Kernel& kernel, ir::Value value) const;

  const lift::Shapes* shapes_ = nullptr;
  std::vector<lift::Range> ranges_;
  std::vector<bool> isNarrow_;
  unsigned bits_ = 8;
  bool coversAllStores_ = false;
};

/// An instruction and the one before it that serve as one, or nothing.
struct Idiom {
  enum Kind : std::uint8_t { SignExtension, Division };

  Kind kind;
  ir::Value operand;
  std::uint32_t number;  ///< The bits that are kept, or the divisor of a dividend that fits 16 bits.
};
std::optional<Idiom> idiomOf(const ir::Function& function, const ir::Inst& inst);

}  // namespace brcc::cpu
