// Rewrites the stream declarations of host code, such as `float s<H, W>;`, as C++.
//
// It works on the tokens as written, so it also covers macro bodies and the groups that only the C++ compiler takes.
#pragma once

#include "compiler/syntax/outline.h"
#include "core/support/dialect.h"

namespace brcc::syntax {

struct Edit {
  Range range;
  std::string replacement;
};

struct HostStreams {
  std::vector<Edit> edits;
  std::vector<std::string_view> elementTypes;
  bool hasIterators = false;
};

/// The function that the edits of Brook+ call to make an array of extents. The stub defines it.
inline constexpr std::string_view extentsHelper = "__brook_extents";

/// With `unsigned int4`, which C++ cannot say, as `uint4`. A token follows the last.
std::string spellForCpp(Tokens tokens);

/// `tokens` is a run of host code from one file; an End token lies at or beyond its end.
void findHostStreams(Tokens tokens, const Outline& outline, Dialect dialect, Diagnostics& diagnostics,
                     HostStreams& found);

}  // namespace brcc::syntax
