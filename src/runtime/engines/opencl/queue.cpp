#include "runtime/engines/opencl/queue.h"

namespace brcc::opencl {
namespace {

/// A later event stands in for one that is dropped.
constexpr std::size_t maxEvents = 256;

}  // namespace

Queue::Queue(cl_context context, cl_device_id device)
    : queue_(create("open a command queue", clCreateCommandQueue, context, device, 0)) {}

Queue::~Queue() {
  {
    const std::scoped_lock lock(mutex_);
    isClosing_ = true;
  }
  changed_.notify_all();
  if (worker_.joinable()) worker_.join();
  clFinish(handle());
}

device::Ticket Queue::submitInBackground(Work work) {
  const std::scoped_lock lock(mutex_);
  return postpone(std::move(work));
}

device::Ticket Queue::postpone(Work work) {
  if (!worker_.joinable()) worker_ = std::thread(&Queue::drainBacklog, this);
  backlog_.push_back(std::move(work));
  changed_.notify_all();
  return ++issued_;
}

void Queue::record(device::Ticket ticket, Event event) {
  enqueued_ = ticket;
  if (event) events_.emplace(ticket, std::move(event));
  if (events_.size() > maxEvents) events_.erase(events_.begin());
  clFlush(handle());
}

void Queue::drainBacklog() {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, [&] { return isClosing_ || !backlog_.empty(); }), !backlog_.empty()) {
    const Work work = std::move(backlog_.front());
    lock.unlock();
    Event event;
    std::exception_ptr failure;
    try {
      event = work();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) failures_.emplace(enqueued_ + 1, failure);
    record(enqueued_ + 1, std::move(event));
    backlog_.pop_front();
    changed_.notify_all();
  }
}

void Queue::reportFailure(device::Ticket ticket) {
  if (failures_.empty() || failures_.begin()->first > ticket) return;
  std::rethrow_exception(failures_.extract(failures_.begin()).mapped());
}

std::pair<device::Ticket, Event> Queue::eventCovering(device::Ticket ticket) {
  if (events_.lower_bound(ticket) == events_.end())
    record(enqueued_, enqueue("mark the queue", clEnqueueMarkerWithWaitList, handle()));
  return *events_.lower_bound(ticket);
}

void Queue::retire(device::Ticket ticket) {
  finished_ = std::max(finished_, ticket);
  events_.erase(events_.begin(), events_.upper_bound(ticket));
}

bool Queue::isFinished(device::Ticket ticket) {
  const std::scoped_lock lock(mutex_);
  reportFailure(ticket);
  if (ticket <= finished_ || ticket > enqueued_) return ticket <= finished_;
  const auto [covered, event] = eventCovering(ticket);
  const auto status = query<cl_int>(clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status < 0) check(status, "finish the queued work");
  if (status == CL_COMPLETE) retire(covered);
  return status == CL_COMPLETE;
}

void Queue::wait(device::Ticket ticket) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ticket <= enqueued_; });
  reportFailure(ticket);
  if (ticket <= finished_) return;
  const auto [covered, event] = eventCovering(ticket);
  lock.unlock();
  waitFor(event);
  lock.lock();
  retire(covered);
}

}  // namespace brcc::opencl
