// The IR as text.
#pragma once

#include <string>

#include "core/ir/ir.h"

namespace brcc::ir {

inline constexpr std::array<std::string_view, 6> typeNames = {"void", "bool", "i32", "f32", "f64", "i64"};

std::string print(const Function& function);

}  // namespace brcc::ir
