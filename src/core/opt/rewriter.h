// What the rules of `simplify` see of it.
#pragma once

#include <optional>

#include "core/ir/ir.h"

namespace brcc::opt {

class Rewriter {
public:
  explicit Rewriter(ir::Function& function) : function(function) {}
  virtual ~Rewriter() = default;

  /// The simplest value equal to the operation, placed before the instruction being rewritten.
  virtual ir::Value make(ir::Op op, ir::Value a, ir::Value b = ir::noValue, ir::Value c = ir::noValue) = 0;

  ir::Value i32(std::uint32_t value) { return function.constant(ir::Type::I32, value); }

  /// The bits of a constant.
  std::optional<std::uint64_t> bits(ir::Value value) const {
    if (value == ir::noValue || !function.isConstant(value)) return std::nullopt;
    return function[value].imm;
  }

  /// An operand of `value`, if `op` computes it; else `noValue`.
  ir::Value operandOf(ir::Value value, ir::Op op, unsigned index = 0) const {
    return value != ir::noValue && function[value].op == op ? function[value].args[index] : ir::noValue;
  }

  ir::Function& function;
};

/// A simpler value equal to the pure instruction, or `noValue`. A constant operand of a commutative one is the second.
ir::Value applyIdentities(Rewriter& rewriter, const ir::Inst& inst);

/// Unsigned division by a constant other than 0, as multiplies and shifts.
ir::Value divideByConstant(Rewriter& rewriter, ir::Value dividend, std::uint32_t divisor);

}  // namespace brcc::opt
