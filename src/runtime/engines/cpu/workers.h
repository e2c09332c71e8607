// Spreads work over the cores, when there is enough of it.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <cstdint>
#include <memory>

#include "runtime/device/label.h"

namespace brcc::cpu {

inline float nanosecondsSince(device::Clock::time_point start) {
  return std::chrono::duration<float, std::nano>(device::Clock::now() - start).count();
}

class Workers {
public:
  /// Does the units of work in [begin, end).
  using Task = llvm::function_ref<void(std::uint64_t begin, std::uint64_t end)>;
  /// What a unit of some kind of work took last time, in nanoseconds.
  using Cost = std::atomic<float>;
  static constexpr float unknownCost = 1e9F;

  /// 0 asks for a thread on each core that the process may use.
  explicit Workers(unsigned threads);
  ~Workers();

  unsigned threads() const { return threads_; }

  /// Returns when all is done. Work that `cost` predicts to be brief starts on the calling thread alone, and is shared
  /// out if it proves not to be.
  void run(std::uint64_t units, Cost& cost, Task task);
  /// Whether the work is so brief that to time it would add much.
  static bool isTiny(std::uint64_t units, const Cost& cost);
  void share(std::uint64_t begin, std::uint64_t end, std::uint64_t grain, Task task);

private:
  struct Arena;

  bool isAlone() const;

  unsigned threads_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace brcc::cpu
