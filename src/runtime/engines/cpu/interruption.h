// Ends the main thread's launches from a signal handler, even if a kernel's thread loops for ever.
//
// Compiled code polls nothing. It holds no lock and owns no memory either, so a signal to each thread that is inside
// it can simply jump out. Windows has no such signal, and there a launch runs to its end.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace brcc::cpu {

/// As `device::Device` has it.
void setInterrupted(bool isInterrupted);

/// Whether the calling thread works for the main thread: it is that, or runs one of its tasks.
extern thread_local bool worksForMainThread;

/// Calls compiled code. Throws `device::Error` if that is interrupted.
void runInterruptibly(llvm::function_ref<void()> code);

}  // namespace brcc::cpu
