#include "runtime/engines/gpu/queue.h"

#include "runtime/device/fork.h"

namespace brcc::gpu {
namespace {

using device::ForkDelay;

/// A later event stands in for one that is dropped.
constexpr std::size_t maxEvents = 256;

/// It gives up once the event is complete, or after so long that the driver's delay does not matter.
bool poll(const std::function<bool()>& condition, Event& event) {
  constexpr std::chrono::microseconds betweenQueries{20};
  constexpr int mostQueries = 25;
  for (int query = 0; query < mostQueries; ++query) {
    for (const auto end = device::Clock::now() + betweenQueries; device::Clock::now() < end;)
      if (condition()) return true;
    if (event.isComplete()) break;
  }
  return false;
}

}  // namespace

Queue::~Queue() {
  {
    const std::scoped_lock lock(mutex_);
    isClosing_ = true;
  }
  changed_.notify_all();
  if (worker_.joinable()) worker_.join();
  wait(issued_);
}

device::Ticket Queue::submitInBackground(Uses uses, Work work) {
  Job job{{uses.begin(), uses.end()}, std::move(work)};
  for (const Use& use : uses) job.kept.push_back(use.memory->shared_from_this());
  const std::scoped_lock lock(mutex_);
  if (!worker_.joinable()) worker_ = std::thread(&Queue::drainBacklog, this);
  issue(backlog_.emplace_back(std::move(job)).uses);
  changed_.notify_all();
  return issued_;
}

void Queue::issue(Uses uses) {
  ++issued_;
  for (const Use& use : uses) use.memory->lastUse_ = issued_;
}

void Queue::recordEnqueued(Uses uses, SharedEvent event, std::exception_ptr damage) {
  ++enqueued_;
  for (const Use& use : uses)
    if (!damage && use.kind != Use::Write) damage = knownDamageTo(*use.memory);
  for (const Use& use : uses) {
    if (use.kind == Use::Read) continue;
    const std::exception_ptr earlier = knownDamageTo(*use.memory);
    use.memory->damage_ = earlier ? earlier : damage;
    use.memory->lastChange_ = enqueued_;
  }
  try {
    if (event) events_.emplace(enqueued_, std::move(event));
    if (events_.size() > maxEvents) events_.erase(events_.begin());
    driver_.flush();
  } catch (...) {
    writeOffUnfinished();
  }
}

/// A command that fails may take with it others that the driver was holding back.
void Queue::flush() try { driver_.flush(); } catch (...) {
  writeOffUnfinished();
}

void Queue::drainBacklog() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return isClosing_ || !backlog_.empty(); });
    if (backlog_.empty()) return;
    const Job job = std::move(backlog_.front());
    lock.unlock();
    SharedEvent event;
    std::exception_ptr failure;
    try {
      event = job.work();
    } catch (...) {
      // Waiting also keeps what the job did enqueue from meeting the next job in the staging memory.
      failure = diagnose();
    }
    lock.lock();
    recordEnqueued(job.uses, std::move(event), failure);
    backlog_.pop_front();
    changed_.notify_all();
  }
}

/// Called while a failure is being handled: waits for the queue, and gives the cause to report.
std::exception_ptr Queue::diagnose() const try {
  if (driver_.finish()) return std::current_exception();
  try {
    throw;
  } catch (const std::exception& cause) {
    throw device::Error(std::string(cause.what()) +
                        "; the device is lost, with the streams on it, until the program starts again. The system "
                        "resets a GPU that drives a display if a kernel's thread runs for more than a few seconds");
  }
} catch (...) {
  return std::current_exception();
}

/// Called while the driver's failure is being handled. It does not say which command failed, so any may have.
void Queue::writeOffUnfinished() {
  // This also waits for commands that may still be using the host's memory.
  const std::exception_ptr cause = diagnose();
  try {
    driver_.flush();
  } catch (...) {  // NOLINT(bugprone-empty-catch): whatever it has dropped is written off here too.
  }
  if (finished_ == enqueued_) return;
  if (!lost_.cause) lost_.first = finished_ + 1;
  lost_.last = finished_ = enqueued_;
  lost_.cause = cause;
  events_.clear();
}

std::exception_ptr Queue::knownDamageTo(const Allocation& allocation) const {
  if (allocation.damage_) return allocation.damage_;
  return allocation.lastChange_ >= lost_.first && allocation.lastChange_ <= lost_.last ? lost_.cause : nullptr;
}

std::exception_ptr Queue::damageTo(const Allocation& allocation) try {
  requireDriver();
  std::unique_lock lock(mutex_);
  const device::Ticket lastUse = allocation.lastUse_;
  changed_.wait(lock, [&] { return lastUse <= enqueued_; });
  return knownDamageTo(allocation);
} catch (const device::Error&) {
  return std::current_exception();
}

void Queue::forgetDamageTo(Allocation& allocation) {
  if (ForkDelay::isInChild()) return;
  const std::scoped_lock lock(mutex_);
  allocation.damage_ = nullptr;
  if (allocation.lastChange_ <= finished_) allocation.lastChange_ = 0;
}

std::pair<device::Ticket, SharedEvent> Queue::eventCovering(device::Ticket ticket) {
  if (events_.lower_bound(ticket) == events_.end()) {
    events_.emplace(enqueued_, driver_.mark());
    driver_.flush();
  }
  return *events_.lower_bound(ticket);
}

/// A command's failure need not show in the event of a later one.
void Queue::retire(device::Ticket ticket) {
  const auto end = events_.upper_bound(ticket);
  for (auto earlier = events_.begin(); earlier != end && earlier->first != ticket; ++earlier)
    earlier->second->isComplete();
  events_.erase(events_.begin(), end);
  finished_ = std::max(finished_, ticket);
}

bool Queue::isFinished(device::Ticket ticket) {
  if (ForkDelay::isInChild()) return true;
  const std::scoped_lock lock(mutex_);
  if (ticket <= finished_ || ticket > enqueued_) return ticket <= finished_;
  try {
    const auto [covered, event] = eventCovering(ticket);
    if (event->isComplete()) retire(covered);
  } catch (...) {
    writeOffUnfinished();
  }
  return ticket <= finished_;
}

void Queue::wait(device::Ticket ticket) {
  if (ForkDelay::isInChild()) return;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ticket <= enqueued_; });
  if (ticket <= finished_) return;
  try {
    const auto [covered, event] = eventCovering(ticket);
    lock.unlock();
    event->wait();
    lock.lock();
    retire(covered);
  } catch (...) {
    if (!lock) lock.lock();
    writeOffUnfinished();
  }
}

void Queue::waitUntilUnused(const Allocation& allocation) {
  std::unique_lock lock(mutex_);
  const device::Ticket ticket = allocation.lastUse_;
  if (ticket <= finished_) return;
  lock.unlock();
  wait(ticket);
}

bool Queue::pollForStores(const Allocation& pinned, const std::function<bool()>& haveArrived) {
  std::unique_lock lock(mutex_);
  if (pinned.lastUse_ > enqueued_) return false;
  const device::Ticket ticket = pinned.lastChange_;
  if (ticket <= finished_) return haveArrived();
  try {
    // The mark also starts launches that the driver is holding back.
    const SharedEvent event = eventCovering(ticket).second;
    lock.unlock();
    const bool isDone = poll(haveArrived, *event);
    lock.lock();
    if (isDone) retire(ticket);
    return isDone;
  } catch (...) {
    if (!lock) lock.lock();
    writeOffUnfinished();
    return false;
  }
}

}  // namespace brcc::gpu
