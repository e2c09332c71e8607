// Keeps a program's exit from pulling an engine apart while it works. exit() destroys the statics of LLVM and of
// drivers, whatever their own threads and the program's other threads are doing with them.
#pragma once

#include "runtime/device/device.h"

namespace brcc::device {

/// While one lives, an exit waits. Once an exit has begun, making one waits instead, so that the thread ends with the
/// process. Both waits are bounded, since an exit must not hang.
class EngineCall {
public:
  /// Another thread's call waits for this one, which must therefore not wait for an exit.
  struct PartOfAnother {};

  EngineCall();
  explicit EngineCall(PartOfAnother);
  ~EngineCall();
  EngineCall(const EngineCall&) = delete;
  EngineCall& operator=(const EngineCall&) = delete;
};

/// An exit waits for this work too.
void finishBeforeExit(Device& device, Ticket ticket);

/// Sets the one action that an exit runs once the queued work is done, while engines can still be used.
void beforeExit(void (*action)());

/// To be called after an engine has been loaded, so that `isExiting` holds before its statics are destroyed.
void watchForExit();

/// If so, engines' objects must be left alone: streams and descriptors with static storage are destroyed after the
/// libraries that an engine loaded later.
bool isExiting();

/// Whether an exit is going on without waiting for some call, which may never release the locks that it holds.
bool hasExitGivenUp();

/// Shows leak checkers that such an object is kept on purpose.
void keepForever(const void* object);

}  // namespace brcc::device
