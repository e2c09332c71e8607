// The IR as text.
#pragma once

#include <string>

#include "core/ir/ir.h"

namespace brcc::ir {

std::string print(const Function& function);

}  // namespace brcc::ir
