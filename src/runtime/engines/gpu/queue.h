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
#include "runtime/engines/gpu/driver.h"

namespace brcc::gpu {

/// A buffer of the driver's, and what the queue knows of its contents.
class Allocation : public std::enable_shared_from_this<Allocation> {
public:
  Allocation(Driver& driver, std::size_t bytes) : driver_(driver), handle_(driver.allocate(bytes)) {}
  /// Another library's, or pinned memory of the host.
  Allocation(Driver& driver, std::byte* address) : driver_(driver), handle_(address), isOwned_(false) {}
  ~Allocation() {
    if (isOwned_) driver_.free(handle_);
  }
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  Handle handle() const { return handle_; }

  bool isPinned = false;

private:
  friend class Queue;

  Driver& driver_;
  Handle handle_;
  bool isOwned_ = true;
  device::Ticket lastUse_ = 0;     ///< Of all work that was submitted.
  device::Ticket lastChange_ = 0;  ///< Of the work that the driver has.
  std::exception_ptr damage_;
};

using Memory = std::shared_ptr<Allocation>;

struct Use {
  enum Kind : std::uint8_t { Read, Write, Update };
  Allocation* memory;
  Kind kind;
};
using Uses = std::span<const Use>;

/// Work goes straight to the driver, unless it would hold up the caller. Then a thread takes it, and all that is
/// submitted after it, until it has caught up.
class Queue {
public:
  /// Enqueues commands, and returns the event of the last, or null to save the cost of one.
  using Work = std::function<SharedEvent()>;

  explicit Queue(Driver& driver) : driver_(driver) {}
  ~Queue();

  /// No two pieces of work run at once. Work that is not postponed may throw; any later failure damages what it writes.
  device::Ticket submit(std::initializer_list<Use> uses, const auto& work) {
    const device::Ticket ticket = submitIfDirect(uses, work);
    return ticket != 0 ? ticket : submitInBackground(uses, work);
  }
  /// Gives 0, and does nothing, if the work would be postponed.
  device::Ticket submitIfDirect(Uses uses, const auto& work) {
    const std::scoped_lock lock(mutex_);
    if (!backlog_.empty()) return 0;
    SharedEvent event;
    try {
      event = work();
    } catch (const device::Unsupported&) {
      throw;
    } catch (...) {
      // This waits for what the work did enqueue, which may be using the caller's memory.
      const std::exception_ptr cause = diagnose();
      flush();
      std::rethrow_exception(cause);
    }
    issue(uses);
    recordEnqueued(uses, std::move(event), nullptr);
    return issued_;
  }
  device::Ticket submitInBackground(Uses uses, Work work);

  bool isFinished(device::Ticket ticket);
  void wait(device::Ticket ticket);
  void waitUntilUnused(const Allocation& allocation);
  /// A kernel's last stores reach the host's memory microseconds before the driver reports its end. This watches for
  /// them for a while, and says whether they came. If so, the kernel counts as finished.
  bool pollForStores(const Allocation& pinned, const std::function<bool()>& haveArrived);

  /// As `device::Buffer` describes them. The first waits until the driver has all the work on the allocation.
  std::exception_ptr damageTo(const Allocation& allocation);
  void forgetDamageTo(Allocation& allocation);

private:
  struct Job {
    std::vector<Use> uses;
    Work work;
    std::vector<Memory> kept;
  };

  void issue(Uses uses);
  void recordEnqueued(Uses uses, SharedEvent event, std::exception_ptr damage);
  void flush();
  void drainBacklog();
  std::exception_ptr knownDamageTo(const Allocation& allocation) const;
  std::pair<device::Ticket, SharedEvent> eventCovering(device::Ticket ticket);
  void retire(device::Ticket ticket);
  std::exception_ptr diagnose() const;
  void writeOffUnfinished();

  Driver& driver_;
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

}  // namespace brcc::gpu
