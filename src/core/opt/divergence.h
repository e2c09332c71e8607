#pragma once

#include "core/ir/ir.h"

namespace brcc::opt {

/// The barriers that some threads of a group may reach while others do not. Variables should be promoted first.
std::vector<ir::Value> findDivergentBarriers(const ir::Function& function);

}  // namespace brcc::opt
