#include "runtime/engines/cpu/workers.h"

#include <llvm/Support/SaveAndRestore.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <utility>

#include "core/system/system.h"
#include "runtime/device/fork.h"

namespace brcc::cpu {
namespace {

using device::Clock;

/// Waking other threads pays only for work that takes longer than this, in nanoseconds.
constexpr float worthSharing = 20'000, worthTiming = 2000;
/// The work that a thread takes at a time: long enough to stream through memory, short enough to even out.
constexpr float longestShare = 200'000;
/// With this many, threads finish within a few percent of each other.
constexpr std::uint64_t sharesPerThread = 16;
/// Work of unknown cost may be long and uneven, so it is cut this much finer.
constexpr float finerIfUnknown = 16;
/// One part in this many is timed first: enough to measure, and little to have done alone.
constexpr std::uint64_t sampleRatio = 8;

/// The other threads have shares of their own meanwhile.
thread_local bool isInShare = false;

}  // namespace

struct Workers::Arena : tbb::task_arena {
  using task_arena::task_arena;
};

Workers::Workers(unsigned threads)
    : threads_(threads != 0 ? std::min(threads, system::usableCores()) : system::usableCores()),
      arena_(std::make_unique<Arena>(threads_)) {}

Workers::~Workers() = default;

bool Workers::isAlone() const { return threads_ == 1 || isInShare || device::ForkDelay::isInChild(); }

void Workers::share(std::uint64_t begin, std::uint64_t end, std::uint64_t grain, Task task) {
  if (isAlone() || end - begin <= grain) return task(begin, end);
  arena_->execute([&] {
    using Range = tbb::blocked_range<std::uint64_t>;
    const auto runShare = [&](const Range& range) {
      const llvm::SaveAndRestore inShare(isInShare, true);
      task(range.begin(), range.end());
    };
    tbb::parallel_for(Range(begin, end, grain), runShare, tbb::simple_partitioner());
  });
}

bool Workers::isTiny(std::uint64_t units, const Cost& cost) {
  return cost.load(std::memory_order_relaxed) * static_cast<float>(units) < worthTiming;
}

void Workers::run(std::uint64_t units, Cost& cost, Task task) {
  if (units == 1 || isAlone()) return task(0, units);
  const Clock::time_point start = Clock::now();
  float perUnit = cost.load(std::memory_order_relaxed);
  std::uint64_t done = 0;
  // A sample first, since the same kernel can take far longer with other arguments.
  for (std::uint64_t next = (units + sampleRatio - 1) / sampleRatio;
       done != units && perUnit * (units - done) < worthSharing; next = units) {
    task(std::exchange(done, next), next);
    perUnit = nanosecondsSince(start) / done;
  }
  if (done != units) {
    const std::uint64_t even = (units - done) / (threads_ * sharesPerThread);
    const auto brief =
        static_cast<std::uint64_t>(perUnit == unknownCost ? even / finerIfUnknown : longestShare / perUnit);
    share(done, units, std::max<std::uint64_t>(std::min(even, brief), 1), task);
    perUnit = nanosecondsSince(start) / units;
  }
  cost.store(perUnit, std::memory_order_relaxed);
}

}  // namespace brcc::cpu
