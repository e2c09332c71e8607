#pragma once

#include "compiler/emit/invocation.h"

namespace brcc::emit {

/// Runs a reduction's kernel over the thread's block of the input, and leaves the total in its result.
void foldBlock(Invocation& invocation);

/// The same in a general shader, which folds along one axis.
void foldAlongLine(Invocation& invocation);

}  // namespace brcc::emit
