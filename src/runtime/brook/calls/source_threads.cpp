// Each thread of a group is a fibre, which runs until its next barrier and works through the groups in turn.
#include "runtime/brook/calls/source_threads.h"

#include <algorithm>
#include <map>

#include "core/system/system.h"

namespace brcc::runtime {
namespace {

/// Enough for the largest local arrays. Only the pages in use are ever backed by memory.
constexpr std::size_t stackBytes = 2 << 20;

class Scheduler;
thread_local Scheduler* running = nullptr;

class Scheduler {
public:
  explicit Scheduler(const SourceLaunch& launch)
      : launch_(launch), domain_(launch.domain), fibres_(std::max(launch.entry.groupSize, 1U)) {
    const Extent box = launch.groupBox.value_or(Extent{static_cast<std::uint32_t>(fibres_.size()), 1, 1, 1});
    for (Fibre& fibre : fibres_) {
      fibre.thread.inGroup = static_cast<int>(&fibre - fibres_.data());
      std::copy_n(positionOf(fibre.thread.inGroup, box).begin(), 3, fibre.thread.positionInGroup);
      std::ranges::copy(launch.factor, fibre.thread.factor);
    }
  }

  void run() {
    running = this;
    current_ = fibres_.data();
    if (fibres_.size() == 1) return launch_.entry.run(launch_.arguments);
    for (Fibre& fibre : fibres_)
      fibre.context.emplace([] { running->launch_.entry.run(running->launch_.arguments); }, stackBytes);
    // The fibres that are furthest behind go on, so none starts a group before all have finished the last.
    for (std::size_t group = 0; group <= groupCount();) {
      for (Fibre& fibre : fibres_) {
        current_ = &fibre;
        if (fibre.group == group) fibre.context->resume();
      }
      group = std::ranges::min_element(fibres_, {}, &Fibre::group)->group;
    }
  }

  bool nextThread() {
    const std::size_t group = current_->group++;
    if (group == groupCount()) return false;
    yield();
    brook::source::Thread& thread = current_->thread;
    const Extent relative = launch_.groupBox ? placeInBox(group, thread.inGroup) : placeInRun(group, thread.inGroup);
    std::ranges::copy(sum(domain_.offset, relative), thread.position);
    thread.isInDomain = std::ranges::equal(relative, domain_.size, std::less());
    current_->number = linearIndex(relative, domain_.size);
    return true;
  }

  void appendToLog(unsigned message, std::span<const std::uint32_t> words) const {
    if (thread().isInDomain) launch_.log->append(current_->number, message, words);
  }
  void failAssertion(unsigned message) const {
    if (thread().isInDomain) launch_.log->noteFailure(current_->number, message);
  }

  void yield() {
    if (fibres_.size() > 1) current_->context->yield();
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
    std::size_t group = 0;     ///< How many it has started; one more than there are once it has ended.
    std::uint32_t number = 0;  ///< Of its thread in the domain.
    std::optional<system::Fibre> context;
  };

  std::size_t groupCount() const {
    if (launch_.groupBox) return countOf(boxesOver(domain_.size, *launch_.groupBox));
    return (countOf(domain_.size) - 1) / fibres_.size() + 1;
  }

  Extent placeInBox(std::size_t group, unsigned thread) const {
    const Extent& box = *launch_.groupBox;
    Extent corner = positionOf(group, boxesOver(domain_.size, box));
    std::ranges::transform(corner, box, corner.begin(), std::multiplies());
    return sum(corner, positionOf(thread, box));
  }

  /// The outermost dimension in use does not wrap.
  Extent placeInRun(std::size_t group, unsigned thread) const {
    Extent place{};
    std::size_t rest = group * fibres_.size() + thread, inner = 1;
    for (unsigned i = 0; i < maxRank; ++i) {
      const bool wraps = (inner *= domain_.size[i]) < countOf(domain_.size);
      place[i] = wraps ? rest % domain_.size[i] : rest;
      rest = wraps ? rest / domain_.size[i] : 0;
    }
    return place;
  }

  const SourceLaunch& launch_;
  const Box& domain_;
  std::vector<Fibre> fibres_;
  Fibre* current_ = nullptr;
  std::map<unsigned, std::vector<double>> shared_;
};

}  // namespace

void runThreads(const SourceLaunch& launch) {
  Scheduler(launch).run();
  running = nullptr;
}

}  // namespace brcc::runtime

namespace brook::source {

using brcc::runtime::running;

bool nextThread() { return running->nextThread(); }
const Thread& thread() { return running->thread(); }
void syncGroup() { running->yield(); }
void* sharedMemory(unsigned n, size_t bytes) { return running->sharedMemory(n, bytes); }
void appendToLog(unsigned message, const unsigned* words, unsigned count) {
  running->appendToLog(message, {words, count});
}
void failAssertion(unsigned message) { running->failAssertion(message); }

}  // namespace brook::source
