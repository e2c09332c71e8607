// The order of a device's work, and the tickets that name it.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "runtime/device/device.h"
#include "runtime/engines/opencl/api.h"

namespace brcc::opencl {

/// Work goes straight to the driver, unless it would hold up the caller. Then a thread takes it, and all that is
/// submitted after it, until it has caught up.
class Queue {
public:
  /// Enqueues commands, and returns the event of the last, or null to save the cost of one.
  using Work = std::function<Event()>;

  Queue(cl_context context, cl_device_id device);
  ~Queue();

  cl_command_queue handle() const { return queue_.get(); }

  /// No two pieces of work run at once.
  template <class Enqueue>
  device::Ticket submit(Enqueue&& work) {
    const std::scoped_lock lock(mutex_);
    if (!backlog_.empty()) return postpone(std::forward<Enqueue>(work));
    record(issued_ + 1, work());
    return ++issued_;
  }
  device::Ticket submitInBackground(Work work);

  /// Both report a failure of postponed work.
  bool isFinished(device::Ticket ticket);
  void wait(device::Ticket ticket);

private:
  device::Ticket postpone(Work work);
  void record(device::Ticket ticket, Event event);
  void drainBacklog();
  void reportFailure(device::Ticket ticket);
  std::pair<device::Ticket, Event> eventCovering(device::Ticket ticket);
  void retire(device::Ticket ticket);

  CommandQueue queue_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Work> backlog_;  ///< The tickets after `enqueued_`; the first may be running.
  std::map<device::Ticket, Event> events_;
  std::map<device::Ticket, std::exception_ptr> failures_;
  device::Ticket issued_ = 0, enqueued_ = 0, finished_ = 0;
  bool isClosing_ = false;
  std::thread worker_;
};

}  // namespace brcc::opencl
