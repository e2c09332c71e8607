#include "runtime/engines/cpu/interruption.h"

#include "core/system/system.h"
#include "runtime/device/device.h"
#include "runtime/device/fork.h"

#ifndef _WIN32
#include <sys/syscall.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#endif

namespace brcc::cpu {

thread_local bool worksForMainThread = system::isMainThread();

#ifdef _WIN32

void setInterrupted(bool /*isInterrupted*/) {}
void runInterruptibly(llvm::function_ref<void()> code) { code(); }

#else

namespace {

/// Programs ignore it unless they ask for it.
constexpr int wakeUp = SIGURG;

/// One for each thread that has run code. They are never freed, so a handler can walk the list.
struct alignas(64) Runner {
  std::uint64_t thread = system::threadId();
  std::atomic<sigjmp_buf*> exit = nullptr;  ///< Set while it is inside compiled code.
  Runner* next = nullptr;
};

std::atomic<Runner*> runners = nullptr;
thread_local Runner* self = nullptr;
std::atomic<bool> isRequested = false;

void leaveCode(int /*signal*/) {
  for (const Runner* runner = runners; runner != nullptr && isRequested; runner = runner->next)
    if (runner->thread == system::threadId() && runner->exit != nullptr) siglongjmp(*runner->exit, 1);
}

}  // namespace

void setInterrupted(bool isInterrupted) {
  static struct sigaction before;
  if (isRequested.exchange(isInterrupted) == isInterrupted) return;
  struct sigaction action{};
  action.sa_handler = leaveCode;
  // The jump restores no mask.
  action.sa_flags = SA_NODEFER | SA_RESTART;
  sigaction(wakeUp, isInterrupted ? &action : &before, isInterrupted ? &before : nullptr);
  if (!isInterrupted) return;
  // This thread comes last, since it may not come back.
  for (const Runner* runner = runners; runner != nullptr; runner = runner->next)
    if (runner->thread != system::threadId() && runner->exit != nullptr)
      syscall(SYS_tgkill, getpid(), runner->thread, wakeUp);
  leaveCode(wakeUp);
}

void runInterruptibly(llvm::function_ref<void()> code) {
  if (!worksForMainThread) return code();
  // A forked child's thread has another id.
  if (self == nullptr || (device::ForkDelay::isInChild() && self->thread != system::threadId())) {
    self = new Runner{.next = runners};
    while (!runners.compare_exchange_weak(self->next, self)) continue;
  }
  sigjmp_buf exit;
  if (sigsetjmp(exit, 0) == 0) {
    self->exit = &exit;
    if (!isRequested) {
      code();
      return self->exit.store(nullptr, std::memory_order_release);
    }
  }
  self->exit = nullptr;
  throw device::Error("the kernel was interrupted");
}

#endif

}  // namespace brcc::cpu
