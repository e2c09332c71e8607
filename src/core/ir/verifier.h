// The rules that every function keeps between passes.
#pragma once

#include <optional>
#include <string>

#include "core/ir/ir.h"

namespace brcc::ir {

/// The first broken rule, if any.
std::optional<std::string> verify(const Function& function);

/// Throws an internal error that names the rule and the `step` that broke it, and shows the function.
void requireValid(const Function& function, std::string_view step);

}  // namespace brcc::ir
