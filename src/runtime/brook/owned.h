// Ownership of an engine's objects.
#pragma once

#include <memory>

namespace brcc::runtime {

/// Starts the watch that `isExiting` needs. To be called after an engine has been loaded.
void watchForExit();

/// If so, engines must be left alone: streams and descriptors with static storage are destroyed after the libraries
/// that an engine loaded later.
bool isExiting();

/// Shows leak checkers that the object is kept on purpose.
void keepForever(const void* object);

template <class T>
struct DeleteUnlessExiting {
  void operator()(T* object) const { isExiting() ? keepForever(object) : delete object; }
};

template <class T>
using Owned = std::unique_ptr<T, DeleteUnlessExiting<T>>;

}  // namespace brcc::runtime
