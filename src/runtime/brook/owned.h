// Ownership of an engine's objects.
#pragma once

#include <memory>

#include "runtime/device/exit.h"

namespace brcc::runtime {

template <class T>
struct DeleteUnlessExiting {
  void operator()(T* object) const { device::isExiting() ? device::keepForever(object) : delete object; }
};

template <class T>
using Owned = std::unique_ptr<T, DeleteUnlessExiting<T>>;

}  // namespace brcc::runtime
