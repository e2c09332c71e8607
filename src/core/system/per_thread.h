#pragma once

#include "core/system/system.h"

namespace brcc::system {

/// The calling thread's one T. Unlike a `thread_local`, it can be used from the destructor of a static object, which
/// makes it anew; and MinGW does not free its memory before its destructor runs.
template <class T>
T& ofThisThread() {
  thread_local T* object = nullptr;
  if (object == nullptr) {
    object = new T;
    const auto destroy = [](void* made) {
      delete static_cast<T*>(made);
      object = nullptr;
    };
    atThreadEnd(destroy, object);
  }
  return *object;
}

}  // namespace brcc::system
