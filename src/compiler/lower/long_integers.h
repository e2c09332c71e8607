// 64-bit integers, computed word by word as R7xx must.
#pragma once

#include "compiler/lower/vector_builder.h"
#include "compiler/sema/tree.h"

namespace brcc::lower {

/// A unary operator has no `b`.
Values applyToLongs(VectorBuilder& builder, sema::Operator op, bool isSigned, const Values& a, const Values& b);
Values highProductOfLongs(VectorBuilder& builder, bool isSigned, const Values& a, const Values& b);

/// One of the two types has 64 bits and is an integer. Reals are rounded once on the way out, and saturate on the way
/// in.
Values convertLongs(VectorBuilder& builder, const Values& values, sema::Scalar from, sema::Scalar to);

}  // namespace brcc::lower
