// Python's handler of SIGINT only notes the signal, for the main thread to act on when it next runs Python. So a
// handler of ours goes in front of it, and interrupts the engine too. `signal.signal` removes ours, which is therefore
// looked for before each piece of work, unless that has only just been done.
#include "python/native/running.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <utility>
#include <vector>

#include "core/system/system.h"
#include "python/native/errors.h"
#include "python/native/gil.h"
#include "runtime/brook/embedding.h"

namespace brcc::python {
namespace {

/// A thread without the GIL keeps them until it has it again.
thread_local std::vector<std::pair<device::Message, std::string>> messages;

void (*pythonsHandler)(int) = nullptr;
/// How many more signals it takes to end the main thread's work; 0 while it has none. A program with a handler of its
/// own may not mean to stop, so there it takes two.
std::atomic<int> signalsToInterrupt = 0;
int signalsNeeded = 1;
std::atomic<bool> hasInterrupted = false;

void onInterrupt(int signal) {
  pythonsHandler(signal);
  if (signalsToInterrupt <= 0 || --signalsToInterrupt != 0) return;
  hasInterrupted = true;
  embedding::setInterrupted(true);
}

void installHandler() {
  // The system call would be a sixth of a small kernel's call.
  constexpr std::chrono::microseconds justNow{30};
  static std::chrono::steady_clock::time_point lastLook;
  const auto now = std::chrono::steady_clock::now();
  if (now - lastLook < justNow) return;
  lastLook = now;
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  const bool isPlain =
      action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN && (action.sa_flags & SA_SIGINFO) == 0;
  // Another library's may call ours in turn.
  if (action.sa_handler == onInterrupt || !isPlain ||
      (pythonsHandler != nullptr && action.sa_handler != pythonsHandler))
    return;
  const nb::module_ signals = nb::module_::import_("signal");
  signalsNeeded = signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler")) ? 1 : 2;
  pythonsHandler = std::exchange(action.sa_handler, onInterrupt);
  action.sa_flags |= SA_NODEFER;
  sigaction(SIGINT, &action, nullptr);
}

class Interruptible {
public:
  Interruptible() {
    if (!isMainThread) return;
    installHandler();
    if (hasInterrupted) embedding::setInterrupted(false);
    signalsToInterrupt = signalsNeeded;
  }
  ~Interruptible() {
    if (!isMainThread) return;
    signalsToInterrupt = 0;
    if (hasInterrupted) embedding::setInterrupted(false);
  }
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

private:
  static inline thread_local const bool isMainThread = system::isMainThread();
};

}  // namespace

void takeOverMessages() {
  embedding::setMessageHandler([](device::Message kind, std::string_view text) { messages.emplace_back(kind, text); });
  // A GPU's kernel may print after its call has returned, and by the process's own exit there is no `sys.stdout`.
  nb::module_::import_("atexit").attr("register")(nb::cpp_function([] {
    runWithoutGil(embedding::flushMessages);
    embedding::setMessageHandler(device::writeToStandardFiles);
  }));
}

void runWithoutGil(llvm::function_ref<void()> work) {
  {
    const Interruptible interruptible;
    const ReleasedGil released;
    work();
  }
  if (hasInterrupted && PyErr_CheckSignals() != 0) throw nb::python_error();
  if (messages.empty()) return;
  const nb::module_ module = nb::module_::import_("brook._messages");
  for (const auto& [kind, text] : std::exchange(messages, {}))
    module.attr(kind == device::Message::Printed ? "print_text" : "warn_of")(decode(text));
}

}  // namespace brcc::python
