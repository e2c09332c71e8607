#pragma once

#include "core/ir/ir.h"

namespace brcc::opt {

/// By value: whether it may differ between the threads of a group. For an `If` or a `Loop`, whether they may take
/// different ways through it. Variables should be promoted first.
std::vector<bool> findDivergentValues(const ir::Function& function);

/// The barriers that some threads of a group may reach while others do not. Variables should be promoted first.
std::vector<ir::Value> findDivergentBarriers(const ir::Function& function);

}  // namespace brcc::opt
