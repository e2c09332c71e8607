#include "runtime/device/exit.h"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>
#include "core/system/system.h"

namespace brcc::device {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Longer than a driver takes to build an ordinary kernel, and short enough to end a program whose kernel never does.
constexpr auto longestDelayOfExit = 10s;
/// Far longer than the rest of an exit takes. If the process is still there, a destructor is joining the held thread.
constexpr auto longestHoldOfThread = 2s;
constexpr auto pollInterval = 200us;

/// The last work that was queued on a device. The list only grows.
struct QueuedWork {
  Device* device;
  QueuedWork* next;
  std::atomic<Ticket> ticket = 0;
};

struct Kept {
  const void* object;
  Kept* next;
};

std::atomic<QueuedWork*> queuedWork = nullptr;
std::atomic<Kept*> kept = nullptr;
std::atomic<void (*)()> lastAction = nullptr;
std::atomic<unsigned> callsUnderWay = 0;
std::atomic<Clock::time_point> heldUntil;
std::atomic<bool> exiting = false, hasGivenUp = false;

struct ThreadState {
  unsigned callsUnderWay = 0;
  bool runsTheExit = false;
  Device* lastDevice = nullptr;
  Ticket lastTicket = 0;
};
thread_local ThreadState thisThread;

void pollUntil(auto isDone, Clock::time_point deadline) {
  while (!isDone() && Clock::now() < deadline) std::this_thread::sleep_for(pollInterval);
}

bool isHeld() {
  if (heldUntil.load() == Clock::time_point()) return false;
  return !thisThread.runsTheExit && thisThread.callsUnderWay == 0 && Clock::now() < heldUntil.load();
}

void bringEnginesToRest() {
  if (std::exchange(thisThread.runsTheExit, true) || system::isBeingTornDown()) return;
  const Clock::time_point deadline = Clock::now() + longestDelayOfExit;
  heldUntil = Clock::time_point::max();
  // Inside a call, this is a signal handler's exit, and the thread may hold the locks that the others need.
  hasGivenUp = thisThread.callsUnderWay != 0;
  if (!hasGivenUp) {
    pollUntil([] { return callsUnderWay == 0; }, deadline);
    hasGivenUp = Clock::now() >= deadline;
    for (const QueuedWork* work = queuedWork; work != nullptr; work = work->next)
      pollUntil([work] { return work->device->isFinished(work->ticket); }, deadline);
    if (const auto action = lastAction.load(); action != nullptr && Clock::now() < deadline) action();
  }
  heldUntil = Clock::now() + longestHoldOfThread;
}

/// exit() destroys its thread's thread-local objects first of all. An `atexit` handler would run only after the
/// statics that a driver made later, such as in its first build.
struct ThreadEnd {
  ~ThreadEnd() {
    if (system::isMainThread()) {
      bringEnginesToRest();
    } else if (thisThread.lastDevice != nullptr && thisThread.callsUnderWay == 0 && !isExiting()) {
      // Another thread cannot tell an exit from its own end, so it only sees its own work through.
      pollUntil([] { return thisThread.lastDevice->isFinished(thisThread.lastTicket); },
                Clock::now() + longestDelayOfExit);
    }
  }
};

void watchThisThread() { thread_local const ThreadEnd end; }

/// Runs on the main thread, as the library is loaded.
const struct Startup {
  Startup() {
    watchThisThread();
    system::onFork(nullptr, nullptr, [] { callsUnderWay = thisThread.callsUnderWay; });
  }
} startup;

QueuedWork& queuedWorkOf(Device& device) {
  for (QueuedWork* work = queuedWork; work != nullptr; work = work->next)
    if (work->device == &device) return *work;
  auto* added = new QueuedWork{&device, queuedWork};
  while (!queuedWork.compare_exchange_weak(added->next, added)) continue;
  return *added;
}

}  // namespace

EngineCall::EngineCall() {
  for (++callsUnderWay; isHeld(); ++callsUnderWay) {
    --callsUnderWay;
    pollUntil([] { return !isHeld(); }, Clock::time_point::max());
  }
  ++thisThread.callsUnderWay;
}

EngineCall::EngineCall(PartOfAnother) {
  ++callsUnderWay;
  ++thisThread.callsUnderWay;
}

EngineCall::~EngineCall() {
  --thisThread.callsUnderWay;
  --callsUnderWay;
}

void finishBeforeExit(Device& device, Ticket ticket) {
  if (thisThread.runsTheExit) return device.wait(ticket);
  watchThisThread();
  thisThread.lastDevice = &device;
  thisThread.lastTicket = ticket;
  raiseTo(queuedWorkOf(device).ticket, ticket);
}

void beforeExit(void (*action)()) { lastAction = action; }

void watchForExit() {
  std::atexit([] {
    bringEnginesToRest();
    exiting = true;
  });
}

bool isExiting() { return exiting || system::isBeingTornDown(); }

bool hasExitGivenUp() { return hasGivenUp; }

void keepForever(const void* object) {
  auto* entry = new Kept{object, nullptr};
  entry->next = kept.exchange(entry);
}

}  // namespace brcc::device
