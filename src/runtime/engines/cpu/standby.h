// Keeps oneTBB's threads awake between the brief launches of a loop, so that many steps take one wake-up.
//
// A parallel loop of oneTBB costs microseconds, since idle threads look for tasks with long pauses. Instead, a task for
// each further core waits at a *seat*, one cache line, in which the launching thread offers it a part. These hold:
//
// - Nobody waits for a thread that has not started. An offer is withdrawn if it is still there when the launching
//   thread has done its own part, and that thread then does it too.
// - A seat is the same part of each launch, and so the same rows of its streams.
// - A task ends when it has had no offer for a short while, or when a parallel loop needs its thread.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <oneapi/tbb/task_arena.h>

#include <memory>
#include <optional>

namespace brcc::cpu {

class Standby {
public:
  /// Does a part, and gives the time that it took.
  using Work = llvm::function_ref<float(unsigned part)>;

  /// The arena has that many threads, the caller's included.
  Standby(tbb::task_arena& arena, unsigned threads);

  /// Does all the parts, and adds up their times. Nothing, if other work has the threads.
  std::optional<float> run(unsigned parts, Work work);

  /// While one lives, the threads are left to oneTBB.
  class Leave {
  public:
    explicit Leave(Standby& standby);
    ~Leave();
    Leave(const Leave&) = delete;
    Leave& operator=(const Leave&) = delete;

  private:
    Standby& standby_;
  };

private:
  struct Seat;
  struct Seats;

  tbb::task_arena& arena_;
  std::shared_ptr<Seats> seats_;  ///< The tasks may outlive this.
};

}  // namespace brcc::cpu
