// A call from its arguments to its results.
#pragma once

#include "python/native/threads.h"

namespace brcc::python {

/// Returns the outputs: one, or a tuple.
nb::object call(const Kernel& kernel, const Selection& selection, const nb::tuple& positional, nb::handle named);

/// Runs a reduction as a scan, which is exclusive unless `first` is None.
nb::object scan(const Kernel& kernel, nb::handle first, const nb::tuple& positional, nb::handle named);

}  // namespace brcc::python
