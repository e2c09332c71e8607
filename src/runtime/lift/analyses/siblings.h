// The IR accesses one lane at a time; an engine accesses an element at a time.
#pragma once

#include "core/ir/ir.h"

namespace brcc::lift {

/// Accesses to lanes of the same element, in program order.
using Siblings = std::vector<ir::Value>;

inline bool isAccess(ir::Op op) { return op == ir::Op::Fetch || op == ir::Op::Load || op == ir::Op::Store; }
inline bool namesMemory(ir::Op op) { return isAccess(op) || op == ir::Op::Atomic; }

/// By instruction: the accesses to perform there. Loads go with the first of them, and stores with the last.
std::vector<Siblings> groupAccesses(const ir::Function& function);

}  // namespace brcc::lift
