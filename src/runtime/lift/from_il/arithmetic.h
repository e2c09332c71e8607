// The instructions of IL that only compute, as IR.
#pragma once

#include "runtime/lift/from_il/registers.h"

namespace brcc::lift {

/// The lanes that `instruction` gives, before its destination's modifiers. Lanes that it masks may be left out.
Lanes compute(ir::Builder& builder, Registers& registers, const il::Instruction& instruction);

ir::Value compare(ir::Builder& builder, il::Relation relation, ir::Value a, ir::Value b);

}  // namespace brcc::lift
