// Ownership of an engine's objects.
#pragma once

#include <memory>

#include "runtime/device/exit.h"

namespace brcc::runtime {

/// Shows leak checkers that the object is kept on purpose.
void keepForever(const void* object);

template <class T>
struct DeleteUnlessExiting {
  void operator()(T* object) const { device::isExiting() ? keepForever(object) : delete object; }
};

template <class T>
using Owned = std::unique_ptr<T, DeleteUnlessExiting<T>>;

}  // namespace brcc::runtime
