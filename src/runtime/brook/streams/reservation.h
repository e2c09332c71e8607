// Where a device cannot work in the memory that a stream wraps, a call copies the elements there and back. Meanwhile it
// reserves what it will write, so that other threads which write the same memory take turns, and none undoes another.
#pragma once

#include "runtime/brook/streams/region.h"

namespace brcc::runtime {

/// Lasts from each region's lowest element to its highest. It does nothing for regions that are on their device.
class Reservation {
public:
  /// Waits for other threads' reservations. Throws if a region wraps constant memory.
  explicit Reservation(std::span<const Region* const> written);
  explicit Reservation(const Region& written) : Reservation(std::array{&written}) {}
  ~Reservation();
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

private:
  bool isHeld_ = false;
};

}  // namespace brcc::runtime
