// The rules that every function keeps between passes.
#pragma once

#include <optional>
#include <string>

#include "core/ir/ir.h"

namespace brcc::ir {

/// The first broken rule, if any.
std::optional<std::string> verify(const Function& function);

}  // namespace brcc::ir
