// Words that mean something to Brook+ or to C++.
#pragma once

#include <string_view>

namespace brcc::syntax {

/// `void`, `unsigned`, `float4` and the like.
bool isBuiltinTypeWord(std::string_view word);

/// The `half` and `fixed` families of Stanford's Brook.
bool isReducedPrecisionType(std::string_view word);

bool isCppKeyword(std::string_view word);
/// A keyword, or a macro of the compiler, the C library or our headers.
bool isTakenInCpp(std::string_view word);

/// The right spelling of a header of C's or ours that is named in any letter case; empty for any other.
std::string_view wellKnownHeader(std::string_view name);

/// `int8_t` to `uint64_t`.
bool isExactWidthType(std::string_view word);

/// `longlong2` and its like, which are not reserved either.
bool isLongVectorType(std::string_view word);

/// `operator+` for `+`. Empty unless kernels can overload the operator.
std::string_view operatorName(std::string_view spelling);
bool isOperatorName(std::string_view name);

}  // namespace brcc::syntax
