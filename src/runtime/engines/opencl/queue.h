// The order of a device's work, the tickets that name it, and which buffers its failures damage.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/engines/opencl/api.h"

namespace brcc::opencl {

/// A buffer of the driver's, and what the queue knows of its contents.
class Allocation {
public:
  explicit Allocation(MemoryObject object) : object_(std::move(object)) {}
  cl_mem handle() const { return object_.get(); }

private:
  friend class Queue;

  MemoryObject object_;
  device::Ticket lastUse_ = 0;     ///< Of all work that was submitted.
  device::Ticket lastChange_ = 0;  ///< Of the work that the driver has.
  std::exception_ptr damage_;
};

using Memory = std::shared_ptr<Allocation>;

struct Use {
  enum Kind : std::uint8_t { Read, Write, Update };
  Memory memory;
  Kind kind;
};
using Uses = std::vector<Use>;

/// Work goes straight to the driver, unless it would hold up the caller. Then a thread takes it, and all that is
/// submitted after it, until it has caught up.
class Queue {
public:
  /// Enqueues commands, and returns the event of the last, or null to save the cost of one.
  using Work = std::function<Event()>;

  Queue(cl_context context, cl_device_id device);
  ~Queue();

  cl_command_queue handle() const { return queue_.get(); }

  /// No two pieces of work run at once. Work that is not postponed may throw; any later failure damages what it writes.
  template <class Enqueue>
  device::Ticket submit(Uses uses, Enqueue&& work) {
    const std::scoped_lock lock(mutex_);
    if (!backlog_.empty()) return postpone({std::move(uses), std::forward<Enqueue>(work)});
    Event event;
    try {
      event = work();
    } catch (const device::Unsupported&) {
      throw;
    } catch (const device::Error&) {
      std::rethrow_exception(diagnose());
    }
    issue(uses);
    recordEnqueued(uses, std::move(event), nullptr);
    return issued_;
  }
  device::Ticket submitInBackground(Uses uses, Work work);

  bool isFinished(device::Ticket ticket);
  void wait(device::Ticket ticket);

  /// As `device::Buffer` describes them. The first waits until the driver has all the work on the allocation.
  std::exception_ptr damageTo(const Allocation& allocation);
  void forgetDamageTo(Allocation& allocation);

private:
  struct Job {
    Uses uses;
    Work work;
  };
  using SharedEvent = std::shared_ptr<Event::element_type>;

  device::Ticket postpone(Job job);
  void issue(const Uses& uses);
  void recordEnqueued(const Uses& uses, Event event, std::exception_ptr damage);
  void drainBacklog();
  std::exception_ptr knownDamageTo(const Allocation& allocation) const;
  std::pair<device::Ticket, SharedEvent> eventCovering(device::Ticket ticket);
  void retire(device::Ticket ticket);
  std::exception_ptr diagnose() const;
  void writeOffUnfinished();

  CommandQueue queue_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> backlog_;  ///< The tickets after `enqueued_`; the first may be running.
  std::map<device::Ticket, SharedEvent> events_;
  device::Ticket issued_ = 0, enqueued_ = 0, finished_ = 0;
  /// The work that was written off, if any.
  struct {
    device::Ticket first = 0, last = 0;
    std::exception_ptr cause;
  } lost_;
  bool isClosing_ = false;
  std::thread worker_;
};

}  // namespace brcc::opencl
