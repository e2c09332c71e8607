// The value of an operation on constants.
#pragma once

#include <optional>

#include "core/ir/ir.h"

namespace brcc::opt {

/// `type` is that of the first operand. Nothing for an operation whose bits depend on the engine or the thread.
std::optional<std::uint64_t> fold(ir::Op op, ir::Type type, std::uint64_t a, std::uint64_t b, std::uint64_t c = 0);

/// The same for an instruction: `noValue` unless its operands are constants.
ir::Value foldToConstant(ir::Function& function, const ir::Inst& inst);

}  // namespace brcc::opt
