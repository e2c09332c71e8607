#pragma once

#include <unistd.h>

#include "python/native/numpy.h"

namespace brcc::python {

/// Lets other threads run Python while it lives.
class ReleasedGil {
public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  /// Once the interpreter is exiting, it ends a daemon thread here by unwinding it, which would abort the process.
  ~ReleasedGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      while (true) pause();
    }
  }

private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace brcc::python
