// A forked child has only the thread that forked, so a lock that another thread held stays locked there for ever, and
// what it guards may be half changed. The runtime therefore takes its locks inside a `ForkDelay`, and a fork waits
// until no thread is in one. A kernel that runs outside any lock delays nothing.
//
// Each module has its own copy of this. A thread may enter an engine's delay from inside its caller's, but not the
// other way round, so a fork must wait for the caller's first; see `ForkDelay::awaitFirst`.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "core/system/system.h"

namespace brcc::device {

/// While one lives, a fork in another thread waits. They may be nested.
class ForkDelay {
public:
  ForkDelay() { begin(); }
  ~ForkDelay() { end(); }
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;

  /// Makes a fork wait for this module before any that has been loaded so far.
  static void awaitFirst() { system::onFork(beforeFork, afterForkInParent, afterForkInChild); }

  /// Whether this process was forked after the module that asks was loaded.
  static bool isInChild() { return isInChild_ && isWatching_; }
  /// Whether that fork gave up waiting, so that some lock may never be released.
  static bool wasCutShort() { return wasCutShort_; }

private:
  friend class ForkSafeMutex;

  /// Longer than an ordinary kernel takes to compile. A fork must not hang behind one that never ends.
  static constexpr std::chrono::seconds longestWait{10};

  /// glibc's lock prefers readers, so a thread in a delay can wait for others that have yet to begin theirs.
  static void begin() {
    if (depth_++ == 0) threads_.lock_shared();
  }
  static void end() {
    if (--depth_ == 0) threads_.unlock_shared();
  }

  static void beforeFork() {
    if (handlersRun_++ == 0) hasLock_ = threads_.try_lock_for(longestWait);
  }
  static void afterForkInParent() {
    if (--handlersRun_ == 0 && hasLock_) threads_.unlock();
  }
  static void afterForkInChild() {
    if (--handlersRun_ != 0) return;
    // The lock knows its owner by the thread's id, which is another in the child.
    std::construct_at(&threads_);
    isInChild_ = true;
    wasCutShort_ |= !hasLock_;
  }

  static inline std::shared_timed_mutex threads_;
  static inline thread_local unsigned depth_ = 0, handlersRun_ = 0;
  static inline thread_local bool hasLock_ = false;
  static inline bool isInChild_ = false, wasCutShort_ = false;
  static inline const bool isWatching_ = (awaitFirst(), true);
};

/// A mutex that is held inside a `ForkDelay`.
class ForkSafeMutex {
public:
  void lock() {
    ForkDelay::begin();
    mutex_.lock();
  }
  bool try_lock() {  // NOLINT(readability-identifier-naming): the standard's name.
    ForkDelay::begin();
    if (mutex_.try_lock()) return true;
    ForkDelay::end();
    return false;
  }
  void unlock() {
    mutex_.unlock();
    ForkDelay::end();
  }

private:
  std::mutex mutex_;
};

}  // namespace brcc::device
