#include "runtime/brook/streams/reservation.h"

#include <algorithm>
#include <condition_variable>

#include "runtime/device/fork.h"

namespace brcc::runtime {
namespace {

struct Reservations {
  struct Entry {
    const Reservation* owner;
    std::span<const std::byte> bytes;
  };

  device::ForkSafeMutex mutex;
  std::condition_variable_any released;
  std::vector<Entry> entries;
};

/// Never destroyed, since streams with static storage may outlive it. The owners are not in a forked child.
Reservations& reservations = []() -> Reservations& {
  static auto* const all = new Reservations;
  system::onFork(nullptr, nullptr, [] { std::construct_at(all); });
  return *all;
}();

}  // namespace

Reservation::Reservation(std::span<const Region* const> written) {
  std::vector<Reservations::Entry> own;
  for (const Region* region : written) {
    if (!region->storage->wrapped().isWritable)
      throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "a stream that wraps constant memory cannot be written");
    if (!region->storage->isOnDevice()) own.push_back({this, region->wrappedBytes()});
  }
  if (own.empty()) return;
  const auto meet = [](const Reservations::Entry& a, const Reservations::Entry& b) {
    return overlap(a.bytes, b.bytes);
  };
  std::unique_lock lock(reservations.mutex);
  reservations.released.wait(lock,
                             [&] { return std::ranges::find_first_of(own, reservations.entries, meet) == own.end(); });
  reservations.entries.insert(reservations.entries.end(), own.begin(), own.end());
  isHeld_ = true;
}

Reservation::~Reservation() {
  if (!isHeld_) return;
  const std::scoped_lock lock(reservations.mutex);
  std::erase_if(reservations.entries, [&](const Reservations::Entry& entry) { return entry.owner == this; });
  reservations.released.notify_all();
}

}  // namespace brcc::runtime
