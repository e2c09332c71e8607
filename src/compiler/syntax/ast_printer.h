#pragma once

#include <string>

#include "compiler/syntax/ast.h"

namespace brcc::syntax {

/// An indented tree, one node on a line.
std::string print(const TopLevel& item);

}  // namespace brcc::syntax
