// From a program to IL text.
#pragma once

#include <string>

#include "core/il/program.h"

namespace brcc::il {

/// The whole file, from its version to `end` and a newline.
std::string print(const Program& program);

}  // namespace brcc::il
