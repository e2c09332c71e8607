// `axis=` of reductions and scans, which becomes views of their operands.
#pragma once

#include "python/native/operand.h"

namespace brcc::python {

/// The argument `axis`, or None, and the other named ones. A parameter of that name keeps its argument.
std::pair<nb::object, nb::object> takeAxis(const Kernel& kernel, nb::handle named);

/// `axis` is an integer or a tuple of them.
Shape shapeWithout(nb::handle axis, const Shape& input);
/// Gives a reduction's output those axes again, with a size of 1. It may have them already.
void restoreAxes(Operand& output, nb::handle axis, const Shape& input);

/// `axis` is an integer.
void moveLast(Operand& operand, nb::handle axis);

}  // namespace brcc::python
