// A forked child has none of the threads that an engine or its driver started, and may inherit their locks held.
#pragma once

#include <atomic>
#include <mutex>

#include "core/system/system.h"

namespace brcc::device {

/// Whether this process was forked after the module that asks was loaded.
class ForkWatch {
public:
  static bool isInChild() { return isInChild_ && isWatching_; }

private:
  static inline bool isInChild_ = false;
  static inline const bool isWatching_ = (system::onFork(nullptr, nullptr, [] { isInChild_ = true; }), true);
};

/// A fork waits for it, so the child finds it free and what it guards whole. It must never be destroyed.
class ForkSafeMutex : public std::mutex {
public:
  ForkSafeMutex();

private:
  static void lockAll();
  static void unlockAll();

  std::atomic<ForkSafeMutex*> next_ = nullptr;
  std::atomic<bool> isHeldForFork_ = false;
};

}  // namespace brcc::device
