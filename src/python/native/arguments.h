// Which argument goes to which parameter.
#pragma once

#include "python/native/operand.h"
#include "python/native/tensors.h"

namespace brcc::python {

/// A call with no more keeps its lists on the stack.
inline constexpr unsigned usualParameters = 8;

/// One for each parameter.
using Operands = llvm::SmallVector<Operand, usualParameters>;
/// Likewise, and null where none is given.
using Values = llvm::SmallVector<nb::handle, usualParameters>;

/// As Python binds a function's arguments, but that positions pass over an output which the caller leaves out.
/// `named` is a dict, or null.
Values bindArguments(const Kernel& kernel, const nb::tuple& positional, nb::handle named);

Operands operandsOf(const Kernel& kernel, const Values& values, const BorrowedTensors& tensors);

}  // namespace brcc::python
