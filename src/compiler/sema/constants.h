// The constant expressions of C: array sizes, case labels, and literals that must fit their targets.
#pragma once

#include "compiler/sema/tree.h"

namespace brcc::sema {

/// Wraps or rounds, as a conversion does. Nothing for a real that the integer type cannot hold.
std::optional<Number> convertConstant(Number value, Scalar from, Scalar to);

/// The value of a scalar node whose operands have theirs.
std::optional<Number> evaluate(const Expr& expr);

}  // namespace brcc::sema
