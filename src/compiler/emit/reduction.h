#pragma once

#include "compiler/emit/invocation.h"

namespace brcc::emit {

/// Runs a reduction's kernel over the thread's block of the input, and leaves the total in its result.
void foldBlock(Invocation& invocation);

}  // namespace brcc::emit
