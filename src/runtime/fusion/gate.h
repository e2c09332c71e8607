// Keeps threads from waiting for each other at a window, which only one can use at a time.
#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "runtime/device/exit.h"
#include "runtime/device/fork.h"

namespace brcc::fusion {

/// When two threads meet, it is thrown open: nothing is put off, and all pass at once. It closes again once one thread
/// has had it to itself for a while.
class Gate {
public:
  /// It opens only if `settle` returns true. Otherwise threads take turns.
  explicit Gate(std::function<bool()> settle) : settle_(std::move(settle)) {}

  class Pass {
  public:
    explicit Pass(Gate& gate);
    ~Pass();
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;

    /// Otherwise other threads may be inside, and every stream is stored.
    bool isExclusive() const { return lock_.owns_lock(); }

  private:
    /// An exit holds threads here, and not with the lock.
    device::EngineCall call_;
    Gate& gate_;
    std::unique_lock<device::ForkSafeMutex> lock_;
  };

  /// If so, this is a signal handler's exit, which must leave the window alone.
  static bool isThisThreadInside();

private:
  std::function<bool()> settle_;
  device::ForkSafeMutex mutex_;
  bool isOpen_ = false;
  std::atomic<unsigned> inside_ = 0;
  std::thread::id lastThread_;
  unsigned passesInARow_ = 0;
};

}  // namespace brcc::fusion
