// Conversions and operators, on the components of scalars and vectors.
//
// A narrow integer is an i32 that holds its value.
#pragma once

#include "compiler/lower/vector_builder.h"
#include "compiler/sema/tree.h"

namespace brcc::lower {

ir::Type typeOf(sema::Scalar scalar);
ir::Value constantOf(VectorBuilder& builder, sema::Scalar scalar, sema::Number value);

Values convert(VectorBuilder& builder, const Values& values, sema::Scalar from, sema::Scalar to);

/// `scalar` is the operands' type. A unary operator has no `b`.
Values apply(VectorBuilder& builder, sema::Operator op, sema::Scalar scalar, const Values& a, const Values& b = {});

/// Of 32-bit words. Radeons before Evergreen have no instruction for these.
Values countOnes(VectorBuilder& builder, const Values& words);
Values leadingZeros(VectorBuilder& builder, const Values& words);

/// As memory holds them.
Values toWords(VectorBuilder& builder, const Values& values);
Values fromWords(VectorBuilder& builder, const Values& words, sema::Scalar scalar);

/// The same bits as another type of that size.
inline Values reinterpret(VectorBuilder& builder, const Values& values, sema::Scalar type) {
  return fromWords(builder, toWords(builder, values), type);
}
/// The unsigned integer with as many words.
constexpr sema::Scalar bitsTypeOf(sema::Scalar type) {
  return wordsOf(type) == 2 ? sema::Scalar::ULongLong : sema::Scalar::UInt;
}

}  // namespace brcc::lower
