// From a view as NumPy has it to one of the runtime's.
#pragma once

#include "python/native/element_type.h"
#include "python/native/layout.h"

namespace brcc::python {

/// Where the view's values lie, as elements of `wanted` with those sizes, in a stream that holds `stored`. Null if
/// strides cannot say that.
std::optional<embedding::Placement> placementOf(const Layout& view, const ElementType& stored,
                                                const ElementType& wanted, const Sizes& sizes);

}  // namespace brcc::python
