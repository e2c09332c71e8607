// Finds the reals in which `--fast-math` must not change even the last bit.
#pragma once

#include "core/ir/ir.h"

namespace brcc::opt {

/// By value: whether it goes into a whole number or an index, as the quotient in `floor(i / width + 1)` does. An error
/// in its last bit could change that by 1.
std::vector<bool> findRoundedValues(const ir::Function& function);

}  // namespace brcc::opt
