// Ownership of an engine's objects.
#pragma once

#include <memory>

namespace brcc::runtime {

/// Once the process is exiting, keeps `object` instead and returns true: streams and descriptors with static storage
/// are destroyed after the libraries that an engine loaded later.
bool keepAtExit(const void* object);

/// Starts the watch that `keepAtExit` needs. To be called after an engine has been loaded.
void watchForExit();

template <class T>
struct DeleteUnlessExiting {
  void operator()(T* object) const {
    if (!keepAtExit(object)) delete object;
  }
};

template <class T>
using Owned = std::unique_ptr<T, DeleteUnlessExiting<T>>;

}  // namespace brcc::runtime
