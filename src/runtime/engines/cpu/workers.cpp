#include "runtime/engines/cpu/workers.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/SaveAndRestore.h>
#include <oneapi/tbb/parallel_for.h>

#include <span>

#include "core/system/system.h"
#include "runtime/device/fork.h"
#include "runtime/engines/cpu/interruption.h"
#include "runtime/engines/cpu/standby.h"

namespace brcc::cpu {
namespace {

using device::Clock;

/// To time work that takes less than this, in nanoseconds, would add much.
constexpr float worthTiming = 1000;

thread_local bool isInTask = false;

/// In a cache line of its own.
struct alignas(64) Part {
  std::uint64_t next, end;
};

}  // namespace

struct Workers::Arena {
  explicit Arena(unsigned threads) : arena(threads), standby(arena, threads) {}

  float run(const Schedule& schedule, Standby::Work work) {
    if (const std::optional<float> time = schedule.isBrief ? standby.run(schedule.parts, work) : std::nullopt)
      return *time;
    const Standby::Leave leave(standby);
    std::atomic<float> time = 0;
    arena.execute([&] {
      tbb::parallel_for(0U, schedule.parts, [&](unsigned part) { time += work(part); }, tbb::static_partitioner());
    });
    return time;
  }

  tbb::task_arena arena;
  Standby standby;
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
  // A part of one chunk is not shared further, so it needs no counter.
  const bool hasChunks = schedule.chunk * schedule.parts < schedule.units;
  llvm::SmallVector<Part, 16> parts;
  for (unsigned i = 0; hasChunks && i < schedule.parts; ++i)
    parts.push_back({schedule.start(i), schedule.start(i + 1)});
  return arena_->run(schedule, [=, parts = std::span(parts), isForMainThread = worksForMainThread](unsigned own) {
    const llvm::SaveAndRestore inTask(isInTask, true), forMainThread(worksForMainThread, isForMainThread);
    const Clock::time_point start = Clock::now();
    if (parts.empty()) task(schedule.start(own), schedule.start(own + 1));
    for (unsigned i = 0; i < parts.size(); ++i) {
      Part& part = parts[(own + i) % parts.size()];
      for (std::uint64_t begin = 0; (begin = std::atomic_ref(part.next).fetch_add(schedule.chunk)) < part.end;)
        task(begin, std::min(begin + schedule.chunk, part.end));
    }
    return nanosecondsSince(start);
  });
}

void Workers::run(std::uint64_t units, Cost& cost, float bytesInUnit, bool mayVary, Task task) {
  const unsigned cores = threads();
  if (cores == 1 || units == 1) return task(0, units);
  const float perUnit = cost.load(std::memory_order_relaxed);
  if (!mayVary && std::max(perUnit, bytesInUnit * Schedule::leastForByte) * static_cast<float>(units) < worthTiming)
    return task(0, units);
  Schedule schedule = policy_.scheduleFor(units, perUnit, bytesInUnit, cores);
  std::uint64_t done = 0;
  float time = 0;
  if (mayVary && schedule.parts == 1) {
    done = Schedule::sampleOf(units, cores);
    time = run({done, 1, done}, task);
    // The sample is too short to measure, unless it shows a change.
    schedule = time > worthTiming
                   ? policy_.scheduleFor(units - done, time / static_cast<float>(done), bytesInUnit, cores)
                   : Schedule{units - done, 1, units - done};
  }
  const auto rest = [&](std::uint64_t begin, std::uint64_t end) { task(done + begin, done + end); };
  if (schedule.parts == 1) {
    time += run(schedule, rest);
  } else {
    const Clock::time_point start = Clock::now();
    const float inParts = run(schedule, done == 0 ? task : Task(rest));
    policy_.observe(nanosecondsSince(start), inParts / static_cast<float>(schedule.parts));
    time += inParts;
  }
  cost.store(std::max(time, 1.0F) / static_cast<float>(units), std::memory_order_relaxed);
}

}  // namespace brcc::cpu
