// Work of the runtime's as Python sees it: other threads go on, Ctrl-C ends it, and its text reaches Python's files.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace brcc::python {

/// Once, when the module is imported.
void takeOverMessages();

/// Raises `KeyboardInterrupt` if that ended the work, whose outputs then carry an error.
void runWithoutGil(llvm::function_ref<void()> work);

}  // namespace brcc::python
