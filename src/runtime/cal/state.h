// Everything that CAL's handles stand for.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "core/il/program.h"
#include "runtime/cal/resource.h"
#include "runtime/cal/result.h"
#include "runtime/device/engines.h"

namespace brcc::cal {

/// A number that no handle of any kind has had.
CALuint newHandle();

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
  enum class Kind : std::uint8_t { Input, Output, Constants, Global };

  Kind kind;
  std::uint32_t number;
  std::string name;
  CALmem mem = 0;
};

struct Module {
  std::unique_ptr<device::Program> program;
  std::uint32_t threadsPerGroup = 0;  ///< 0 for a pixel shader.
  std::uint32_t sharedDwords = 0;
  CALfunc entry = 0;
  std::vector<CALname> names;
};

class Context {
public:
  explicit Context(device::Device& device) : device_(&device) {}

  device::Device& device() const { return *device_; }
  CALevent addEvent(device::Ticket ticket);
  bool isDone(CALevent event);

  Table<std::shared_ptr<Resource>> mems{"a memory in this context"};
  Table<Module> modules{"a module in this context"};
  Table<CALmodule> functions{"a function in this context"};
  Table<Variable> variables{"a name in this context"};

private:
  void forgetFinished();

  device::Device* device_;
  CALevent lastEvent_ = 0;
  std::deque<device::Ticket> unfinished_;  ///< Of the events up to the last.
};

struct State {
  device::Devices available;
  Table<device::Device*> devices{"an open device"};
  Table<std::shared_ptr<Resource>> resources{"a resource"};
  Table<Context> contexts{"a context"};
};

/// Has a state between calInit and calShutdown. Never destroyed, since engines may be gone by then.
struct Library {
  static Library& instance();

  std::mutex mutex;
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
