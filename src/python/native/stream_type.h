// The methods of `brook.Stream`.
#pragma once

#include "python/native/shape.h"

namespace brcc::python {

void defineStreams(nb::module_& module);

/// An integer, or a sequence of them.
Shape shapeFrom(nb::handle sizes);

}  // namespace brcc::python
