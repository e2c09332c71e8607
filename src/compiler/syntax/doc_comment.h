#pragma once

#include "compiler/syntax/outline.h"

namespace brcc::syntax {

/// The text of the `//` lines, or of the block comment, directly above an item; empty if there is none.
std::string commentAbove(const Item& item, const SourceManager& sources);

}  // namespace brcc::syntax
