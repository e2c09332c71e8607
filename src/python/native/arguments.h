// Which argument goes to which parameter.
#pragma once

#include "python/native/operand.h"

namespace brcc::python {

/// A call with no more keeps its lists on the stack.
inline constexpr unsigned usualParameters = 8;

/// One for each parameter.
using Operands = llvm::SmallVector<Operand, usualParameters>;

/// As Python binds a function's arguments, but that positions pass over an output which the caller leaves out.
/// `named` is a dict, or null.
Operands bindArguments(const Kernel& kernel, const nb::tuple& positional, nb::handle named);

}  // namespace brcc::python
