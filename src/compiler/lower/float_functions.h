// Exponentials, logarithms, powers and remainders of floats, with C's special values.
#pragma once

#include "compiler/lower/vector_builder.h"

namespace brcc::lower {

enum class Base : std::uint8_t { E, Two, Ten };

// These three are within 2 ulp, and exact where the result is a float. An exponential has base e or 2.
Values exponential(VectorBuilder& builder, Base base, const Values& x);
Values logarithm(VectorBuilder& builder, Base base, const Values& x);
Values power(VectorBuilder& builder, const Values& x, const Values& y);

/// C's `fmod`, which is exact.
Values remainder(VectorBuilder& builder, const Values& x, const Values& y);

}  // namespace brcc::lower
