// The rules of `simplify`. What they make goes before the instruction being simplified, and is simplified in turn.
#pragma once

#include "core/ir/factory.h"

namespace brcc::opt {

/// A simpler value equal to the pure instruction, or `noValue`. A constant operand of a commutative one is the second.
ir::Value applyIdentities(ir::Factory& factory, const ir::Inst& inst);

/// Unsigned division by a constant other than 0, as multiplies and shifts.
ir::Value divideByConstant(ir::Factory& factory, ir::Value dividend, std::uint32_t divisor);

}  // namespace brcc::opt
