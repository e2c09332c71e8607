// Everything that CAL's handles stand for.
#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "CAL/cal_ext_counter.h"
#include "runtime/cal/radeon.h"
#include "runtime/cal/resource.h"
#include "runtime/cal/result.h"
#include "runtime/device/engines.h"
#include "runtime/device/fork.h"
#include "runtime/lift/module.h"

namespace brcc::cal {

/// A number that no handle of any kind has had.
CALuint newHandle();

using Clock = std::chrono::steady_clock;

template <class T>
class Table {
public:
  explicit Table(const char* kind) : kind_(kind) {}

  CALuint add(T object) { return objects_.emplace(newHandle(), std::move(object)).first->first; }

  T& operator[](CALuint handle) {
    const auto entry = objects_.find(handle);
    if (entry == objects_.end()) throw Failure(CAL_RESULT_BAD_HANDLE, "{} is not a handle of {}", handle, kind_);
    return entry->second;
  }

  void remove(CALuint handle) {
    (*this)[handle];
    objects_.erase(handle);
  }

  auto begin() { return objects_.begin(); }
  auto end() { return objects_.end(); }

private:
  const char* kind_;
  std::map<CALuint, T> objects_;
};

/// A name of a shader that memory can be bound to.
struct Variable {
  enum class Kind : std::uint8_t { Input, Srv, Output, Constants, Global, TypedUav, Uav };

  Kind kind;
  std::uint32_t number;
  std::string name;
  bool isUsed = true;
  CALmem mem = 0;
};

class Module {
public:
  Module(device::Device& device, std::string_view text);

  const il::Program& shader() const { return shader_.program(); }
  /// `group` has the launch's threads along each axis, which a shader with a variable group is loaded again for.
  device::Program& programFor(const std::array<std::uint32_t, 3>& group);

  CALfunc entry = 0;
  std::vector<CALname> names;

private:
  device::Device* device_;
  lift::Module shader_;
  device::Label label_;
  std::map<std::array<std::uint32_t, 3>, std::unique_ptr<device::Program>> programs_;
};

struct Counter {
  CALcountertype type;
  /// When it was begun, and how long its context had then been busy.
  std::optional<std::pair<Clock::time_point, Clock::duration>> start;
  std::optional<float> result;
};

class Context {
public:
  explicit Context(device::Device& device) : device_(&device) {}

  device::Device& device() const { return *device_; }
  /// For work that was begun at `start`.
  CALevent addEvent(device::Ticket ticket, Clock::time_point start);
  bool isDone(CALevent event);
  /// What the device must have finished for that event to be done.
  device::Ticket ticketOf(CALevent event);
  device::Ticket lastTicket() { return lastEvent_ != 0 ? ticketOf(lastEvent_) : 0; }
  /// How long it has had unfinished work. Work counts as such until something finds that it is done.
  Clock::duration busyTime();

  Table<std::shared_ptr<Resource>> mems{"a memory in this context"};
  Table<Module> modules{"a module in this context"};
  Table<CALmodule> functions{"a function in this context"};
  Table<Variable> variables{"a name in this context"};
  Table<Counter> counters{"a counter in this context"};

private:
  void forgetFinished();

  device::Device* device_;
  CALevent lastEvent_ = 0;
  std::deque<device::Ticket> unfinished_;  ///< Of the events up to the last.
  Clock::time_point busySince_;
  Clock::duration busyBefore_{};
};

struct State {
  /// The dwords that append_buf_alloc and append_buf_consume step.
  Resource& atomicCountersOf(device::Device& device);

  device::Devices available;
  Radeon radeon;
  std::map<device::Device*, Resource> atomicCounters;
  Table<device::Device*> devices{"an open device"};
  Table<std::shared_ptr<Resource>> resources{"a resource"};
  Table<Context> contexts{"a context"};
};

/// Has a state between calInit and calShutdown. Never destroyed, since engines may be gone by then.
struct Library {
  static Library& instance();

  device::ForkSafeMutex mutex;
  std::optional<State> state;
};

LastError& lastError();

/// The body of a CAL function that needs calInit: runs `action` on the state, one thread at a time.
CALresult withState(auto action) {
  return lastError().guard([&] {
    Library& library = Library::instance();
    const std::lock_guard lock(library.mutex);
    if (!library.state) throw Failure(CAL_RESULT_NOT_INITIALIZED, "calInit has not been called");
    action(*library.state);
  });
}

/// Likewise for a function that returns a handle in `result`, which is what `action` returns.
template <class T>
CALresult create(T* result, auto action) {
  if (result != nullptr) *result = T{};
  return withState([&](State& state) {
    T& handle = required(result);
    handle = action(state);
  });
}

}  // namespace brcc::cal
