// With `BRT_VERIFY=1`, the IR is verified after every pass of the runtime.
#pragma once

#include "core/ir/ir.h"

namespace brcc::lift {

/// Throws an internal error that names the pass.
void verifyAfter(std::string_view pass, const ir::Function& function);

/// `opt::optimize`, verified.
void optimize(ir::Function& function);

}  // namespace brcc::lift
