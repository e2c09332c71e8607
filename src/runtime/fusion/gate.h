// How threads share a fusing device.
//
// Fusion moves streams' memory about: a recipe or an overwrite gives a stream other contents, and the old memory goes
// to the pool. Work that is done at once must not have its memory moved from under it, and must not hold a lock
// either, since a kernel can run for as long as it likes. So each operation holds a `Pass`, which only counts it, and
// these rules hold:
//
// - A stream gets other contents only by a thread that has the window's lock and has `claim`ed the stream, which
//   succeeds only if no other thread has a pass. Memory that a thread has found therefore stays until its pass ends.
// - A stream's `plainMemory` may be used with a pass and no lock. A claim withdraws it before it counts the passes, and
//   a pass is counted before it reads that, so one of two such threads always notices the other.
// - The lock is held while recipes run, but given up before any other work. Only a thread that needs a stream with
//   which recipes have to do ever waits for it.
#pragma once

#include <atomic>
#include <thread>

#include "runtime/device/exit.h"
#include "runtime/device/fork.h"
#include "runtime/fusion/window.h"

namespace brcc::fusion {

class Gate {
public:
  Gate(Window& window, Mode mode) : window_(window), mode_(mode) {}

  class Pass {
  public:
    explicit Pass(Gate& gate) : gate_(gate) { ++gate.passes_; }
    ~Pass() {
      if (isLocked_) unlock();
      --gate_.passes_;
    }
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;

    /// Takes the lock, unless this pass has it. Throws if the thread that holds it is gone, or has been given up on.
    Window& lock();
    bool tryLock();
    void unlock();

    // These need the lock.
    /// Whether the stream may be given other contents, or be read by a recipe.
    bool claim(Stream& stream) const;
    /// Whether other threads have used the device lately. If so, they would mostly wait for this thread's recipes.
    bool hasCompany() const { return gate_.passesUntilAlone_ != 0; }

  private:
    void noteCompany() const;

    Gate& gate_;
    /// An exit holds threads here, and not with the lock.
    std::optional<device::EngineCall> call_;
    bool isLocked_ = false;
  };

  /// Keeps memory where it is, as a pass does, across several operations of one thread.
  class Pin {
  public:
    explicit Pin(Gate& gate) : gate_(gate) { ++gate.pins_; }
    ~Pin() { --gate_.pins_; }
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;

  private:
    Gate& gate_;
  };

  /// Ends a stream without waiting. If recipes have to do with it and the window is busy, the window's user does that.
  void destroy(std::unique_ptr<Stream> stream) noexcept;

private:
  void forgetOrphans();

  Window& window_;
  const Mode mode_;
  std::atomic<unsigned> passes_ = 0, pins_ = 0;
  std::atomic<Stream*> orphans_ = nullptr;  ///< A list through `Stream::nextOrphan`, which owns them.
  device::ForkSafeMutex mutex_;
  std::thread::id lastThread_;
  unsigned passesUntilAlone_ = 0;
};

}  // namespace brcc::fusion
