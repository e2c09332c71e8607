// Each thread of a group is a fibre, which runs until its next barrier and works through the groups in turn.
#include "runtime/brook/source_threads.h"

#include <ucontext.h>

#include <algorithm>
#include <map>

namespace brcc::runtime {
namespace {

/// Enough for the largest local arrays. Only the pages in use are ever backed by memory.
constexpr std::size_t stackBytes = 2 << 20;

class Scheduler;
thread_local Scheduler* running = nullptr;

class Scheduler {
public:
  Scheduler(const brook::source::Entry& entry, const brook::source::Argument* arguments, const Domain& domain,
            const Extent& factor)
      : entry_(entry), arguments_(arguments), domain_(domain), fibres_(std::max(entry.groupSize, 1U)) {
    for (Fibre& fibre : fibres_) {
      fibre.thread.inGroup = static_cast<int>(&fibre - fibres_.data());
      std::ranges::copy(factor, fibre.thread.factor);
    }
  }

  void run() {
    running = this;
    current_ = fibres_.data();
    if (fibres_.size() == 1) return entry_.run(arguments_);
    for (Fibre& fibre : fibres_) start(fibre);
    // The fibres that are furthest behind go on, so none starts a group before all have finished the last.
    for (std::size_t group = 0; group <= groupCount();) {
      for (Fibre& fibre : fibres_) {
        current_ = &fibre;
        if (fibre.group == group) swapcontext(&main_, &fibre.context);
      }
      group = std::ranges::min_element(fibres_, {}, &Fibre::group)->group;
    }
  }

  bool nextThread() {
    const std::size_t group = current_->group++;
    if (group == groupCount()) return false;
    yield();
    brook::source::Thread& thread = current_->thread;
    std::size_t rest = group * fibres_.size() + thread.inGroup;
    thread.isInDomain = rest < countOf(domain_.size);
    // The outermost dimension in use does not wrap.
    std::size_t inner = 1;
    for (unsigned i = 0; i < maxRank; ++i) {
      const bool wraps = (inner *= domain_.size[i]) < countOf(domain_.size);
      thread.position[i] = static_cast<int>(domain_.offset[i] + (wraps ? rest % domain_.size[i] : rest));
      rest = wraps ? rest / domain_.size[i] : 0;
    }
    return true;
  }

  void yield() {
    if (fibres_.size() > 1) swapcontext(&current_->context, &main_);
  }

  const brook::source::Thread& thread() const { return current_->thread; }

  void* sharedMemory(unsigned n, std::size_t bytes) {
    std::vector<double>& memory = shared_[n];
    memory.resize(bytes / sizeof(double) + 1);
    return memory.data();
  }

private:
  struct Fibre {
    brook::source::Thread thread{};
    std::size_t group = 0;  ///< How many it has started; one more than there are once it has ended.
    ucontext_t context{};
    std::unique_ptr<std::byte[]> stack;
  };

  std::size_t groupCount() const { return (countOf(domain_.size) - 1) / fibres_.size() + 1; }

  void start(Fibre& fibre) {
    fibre.stack = std::make_unique_for_overwrite<std::byte[]>(stackBytes);
    getcontext(&fibre.context);
    fibre.context.uc_stack = {.ss_sp = fibre.stack.get(), .ss_size = stackBytes};
    fibre.context.uc_link = &main_;
    makecontext(&fibre.context, [] { running->entry_.run(running->arguments_); }, 0);
  }

  const brook::source::Entry& entry_;
  const brook::source::Argument* arguments_;
  const Domain& domain_;
  std::vector<Fibre> fibres_;
  Fibre* current_ = nullptr;
  ucontext_t main_{};
  std::map<unsigned, std::vector<double>> shared_;
};

}  // namespace

void runThreads(const brook::source::Entry& entry, const brook::source::Argument* arguments, const Domain& domain,
                const Extent& factor) {
  Scheduler(entry, arguments, domain, factor).run();
  running = nullptr;
}

}  // namespace brcc::runtime

namespace brook::source {

using brcc::runtime::running;

bool nextThread() { return running->nextThread(); }
const Thread& thread() { return running->thread(); }
void syncGroup() { running->yield(); }
void* sharedMemory(unsigned n, size_t bytes) { return running->sharedMemory(n, bytes); }

}  // namespace brook::source
