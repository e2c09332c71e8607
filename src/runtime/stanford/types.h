// Between Stanford's codes for types and the runtime's formats.
#pragma once

#include "brook/stanford/StreamType.h"
#include "runtime/brook/streams/element_type.h"

namespace brcc::stanford {

/// Throws unless `codes` lists at least one field.
runtime::ElementType elementTypeOf(const brook::StreamType* codes);

}  // namespace brcc::stanford
