// The threads of a group take turns from barrier to barrier. In a shader that needs lockstep the turns are those of
// wavefronts: the threads of one pause before each instruction that others can observe, and where divided control flow
// may join. Those that are paused earliest in the program go on together, which is the order of a SIMD machine.
#include "runtime/engines/check/groups.h"

#include <algorithm>

namespace brcc::check {
namespace {

using State = Thread::State;
using Threads = std::span<Thread>;

std::vector<Thread*> pausedEarliest(Threads wavefront) {
  std::vector<Thread*> earliest;
  for (Thread& thread : wavefront) {
    if (thread.state() != State::Paused) continue;
    const std::strong_ordering order =
        earliest.empty() ? std::strong_ordering::less : thread.compareProgress(*earliest[0]);
    if (order < 0) earliest.clear();
    if (order <= 0) earliest.push_back(&thread);
  }
  return earliest;
}

/// For `_neighborExch`. A neighbour that is not there gives 0.
void transposeResults(Environment& environment, Threads wavefront, const std::vector<Thread*>& running) {
  std::array<std::optional<Value>, il::radeon::wavefront> read;
  for (Thread* thread : running) read[thread - wavefront.data()] = thread->heldResult();
  for (Thread* thread : running) {
    const std::size_t place = thread - wavefront.data();
    for (unsigned lane = 0; lane < 4; ++lane) {
      const std::optional<Value>& neighbours = read[place / 4 * 4 + lane];
      thread->heldResult()[lane] = neighbours.value_or(Value{})[place % 4];
      if (neighbours) continue;
      environment.reporter.report(Finding::SharedRace, {thread->lastInstruction(), thread->number()},
                                  [] { return "exchanges with a neighbour that does not run this instruction"; });
    }
  }
}

/// Until each thread is at a barrier or has finished.
void runInLockstep(Environment& environment, Threads wavefront) {
  for (std::vector<Thread*> running; !(running = pausedEarliest(wavefront)).empty();) {
    const auto inTurn = [&](void (Thread::*action)()) {
      if (running.size() == wavefront.size()) environment.clock.passLockstep();
      for (Thread* thread : running) (thread->*action)();
    };
    inTurn(&Thread::startInstruction);
    if (il::exchangesWithNeighbors(running[0]->lastInstruction())) transposeResults(environment, wavefront, running);
    inTurn(&Thread::finishInstruction);
    inTurn(&Thread::run);
  }
}

void runToBarrier(Environment& environment, Threads threads) {
  for (Thread& thread : threads) thread.run();
  for (std::size_t first = 0; first < threads.size(); first += il::radeon::wavefront)
    runInLockstep(environment,
                  threads.subspan(first, std::min<std::size_t>(il::radeon::wavefront, threads.size() - first)));
}

void runTogether(Environment& environment, Threads threads) {
  while (true) {
    runToBarrier(environment, threads);
    const auto waiting = std::ranges::find(threads, State::AtBarrier, &Thread::state);
    if (waiting == threads.end()) return;
    const il::Instruction& barrier = waiting->lastInstruction();
    const auto absent =
        std::ranges::find_if(threads, [&](const Thread& thread) { return &thread.lastInstruction() != &barrier; });
    if (absent != threads.end())
      environment.reporter.report(Finding::PartialBarrier, {barrier, waiting->number()}, [&] {
        return fmt::format("waits at a barrier that {} does not reach",
                           environment.reporter.nameThread(absent->number()));
      });
    environment.clock.passBarrier();
    for (Thread& thread : threads) thread.passBarrier();
  }
}

}  // namespace

void runGroups(Environment& environment) {
  const il::Program& program = environment.shader.program;
  const std::uint32_t groupSize = program.threadsPerGroup;
  const bool worksAsGroup = environment.shader.hasBarrier || program.needsLockstep;
  std::vector<Thread> threads(worksAsGroup ? groupSize : 1, Thread(environment));
  for (std::uint32_t group = 0; group < environment.launch.groups; ++group) {
    environment.shared.clear();
    environment.clock.startGroup();
    for (std::uint32_t started = 0; started < groupSize;) {
      for (Thread& thread : threads) thread.start(group * groupSize + started++);
      runTogether(environment, threads);
    }
  }
}

}  // namespace brcc::check
