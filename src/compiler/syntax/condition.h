// The expressions of `#if` and `#elif`.
#pragma once

#include "compiler/syntax/macros.h"

namespace brcc::syntax {

struct Condition {
  bool holds = false;
  /// It names a macro that we lack and the C++ compiler may well have, such as `_WIN32`.
  bool dependsOnHost = false;
};

/// `directive` is the whole line. `hasUnreadHeaders` says that any unknown name could be a macro to the C++ compiler.
Condition evaluateCondition(Tokens directive, Macros& macros, bool hasUnreadHeaders, Diagnostics& diagnostics);

}  // namespace brcc::syntax
