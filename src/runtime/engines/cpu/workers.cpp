#include "runtime/engines/cpu/workers.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/SaveAndRestore.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "core/system/system.h"
#include "runtime/device/fork.h"
#include "runtime/engines/cpu/interruption.h"

namespace brcc::cpu {
namespace {

using device::Clock;

/// To time work that takes less than this, in nanoseconds, would add much.
constexpr float worthTiming = 2000;

thread_local bool isInTask = false;

/// In a cache line of its own.
struct alignas(64) Part {
  std::uint64_t next, end;
  float time = 0;  ///< Of the thread that started on it.
};

}  // namespace

struct Workers::Arena : tbb::task_arena {
  using task_arena::task_arena;
};

Workers::Workers(unsigned threads)
    : threads_(threads != 0 ? std::min(threads, system::usableCores()) : system::usableCores()),
      arena_(std::make_unique<Arena>(threads_)) {}

Workers::~Workers() = default;

unsigned Workers::threads() const { return isInTask || device::ForkDelay::isInChild() ? 1 : threads_; }

float Workers::run(const Schedule& schedule, Task task) {
  if (schedule.parts == 1) {
    const Clock::time_point start = Clock::now();
    task(0, schedule.units);
    return nanosecondsSince(start);
  }
  llvm::SmallVector<Part, 16> parts;
  for (unsigned i = 0; i < schedule.parts; ++i) parts.push_back({schedule.start(i), schedule.start(i + 1)});
  // A part of one chunk is left to oneTBB, which gives it to another thread if its own is slow to wake.
  const unsigned partsToVisit = schedule.chunk * schedule.parts >= schedule.units ? 1 : schedule.parts;
  const auto work = [&, isForMainThread = worksForMainThread](unsigned own) {
    const llvm::SaveAndRestore inTask(isInTask, true), forMainThread(worksForMainThread, isForMainThread);
    const Clock::time_point start = Clock::now();
    for (unsigned i = 0; i < partsToVisit; ++i) {
      Part& part = parts[(own + i) % schedule.parts];
      for (std::uint64_t begin = 0; (begin = std::atomic_ref(part.next).fetch_add(schedule.chunk)) < part.end;)
        task(begin, std::min(begin + schedule.chunk, part.end));
    }
    parts[own].time = nanosecondsSince(start);
  };
  arena_->execute([&] { tbb::parallel_for(0U, schedule.parts, work, tbb::static_partitioner()); });
  float time = 0;
  for (const Part& part : parts) time += part.time;
  return time;
}

void Workers::run(std::uint64_t units, Cost& cost, float bytesInUnit, bool mayVary, Task task) {
  const unsigned cores = threads();
  float perUnit = std::max(cost.load(std::memory_order_relaxed), bytesInUnit * Schedule::leastForByte);
  if (cores == 1 || units == 1 || (!mayVary && perUnit * static_cast<float>(units) < worthTiming))
    return task(0, units);
  std::uint64_t done = 0;
  float time = 0;
  if (mayVary && Schedule::of(units, perUnit, cores).parts == 1) {
    done = Schedule::sampleOf(units, cores);
    time = run({done, 1, done}, task);
    // The sample is too short to measure, unless it shows a change.
    if (time > worthTiming) perUnit = time / static_cast<float>(done);
  }
  time += run(Schedule::of(units - done, perUnit, cores),
              [&](std::uint64_t begin, std::uint64_t end) { task(done + begin, done + end); });
  cost.store(std::max(time, 1.0F) / static_cast<float>(units), std::memory_order_relaxed);
}

}  // namespace brcc::cpu
