// Runs schedules on oneTBB's threads.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <memory>

#include "runtime/device/label.h"
#include "runtime/engines/cpu/sharing_policy.h"

namespace brcc::cpu {

inline float nanosecondsSince(device::Clock::time_point start) {
  return std::chrono::duration<float, std::nano>(device::Clock::now() - start).count();
}

class Workers {
public:
  /// Does the units of work in [begin, end).
  using Task = llvm::function_ref<void(std::uint64_t begin, std::uint64_t end)>;
  /// What a unit of some kind of work took last time on one core, in nanoseconds.
  using Cost = std::atomic<float>;

  /// 0 asks for a thread on each core that the process may use.
  explicit Workers(unsigned threads);
  ~Workers();

  unsigned cores() const { return threads_; }
  /// Those that the calling thread can use: 1 inside a task, since the others have tasks of their own.
  unsigned threads() const;

  /// Returns when all is done, and gives the time that the threads worked, added up.
  float run(const Schedule& schedule, Task task);
  /// Work that `cost` predicts to be brief runs on the calling thread. If it `mayVary`, it is shared out as soon as it
  /// proves not to be.
  void run(std::uint64_t units, Cost& cost, float bytesInUnit, bool mayVary, Task task);

private:
  struct Arena;

  unsigned threads_;
  std::unique_ptr<Arena> arena_;
  alignas(64) SharingPolicy policy_;  ///< Apart from what other cores read.
};

}  // namespace brcc::cpu
