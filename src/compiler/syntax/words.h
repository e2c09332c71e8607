// Words that mean something to Brook+ or to C++.
#pragma once

#include <string_view>

namespace brcc::syntax {

/// `void`, `unsigned`, `float4` and the like.
bool isBuiltinTypeWord(std::string_view word);

/// The `half` and `fixed` families of Stanford's Brook.
bool isReducedPrecisionType(std::string_view word);

bool isCppKeyword(std::string_view word);

}  // namespace brcc::syntax
