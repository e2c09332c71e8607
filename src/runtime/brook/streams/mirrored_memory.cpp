#include "runtime/brook/streams/mirrored_memory.h"

#include <algorithm>
#include <condition_variable>
#include <cstring>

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

/// Visits each unbroken run of the region in wrapped memory, with its offset in an array of just the region.
void forEachRun(const Region& region, auto visit) {
  const unsigned runRank = unbrokenRank(region.shape, region.storage->shape());
  Extent run = unitShape;
  std::copy_n(region.shape.begin(), runRank, run.begin());
  forEachPosition(region.shape, runRank, [&](const Extent& position) {
    visit(region.part(position, run).wrappedBytes(),
          linearIndex(position, region.shape) * region.storage->type().hostSize);
  });
}

}  // namespace

bool isMirrored(const Region& region) {
  if (region.storage == nullptr) return false;
  const std::optional<WrappedMemory>& wrapped = region.storage->wrapped();
  return wrapped && !wrapped->isInPlace && !region.isEmpty();
}

void requireWritable(const Region& region) {
  if (const std::optional<WrappedMemory>& wrapped = region.storage->wrapped(); wrapped && !wrapped->isWritable)
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "a stream that wraps constant memory cannot be written");
}

Bytes packWrapped(const Region& region) {
  Bytes elements(countOf(region.shape) * region.storage->type().hostSize);
  forEachRun(region, [&](std::span<const std::byte> run, std::size_t offset) {
    std::memcpy(&elements[offset], run.data(), run.size());
  });
  return elements;
}

void unpackWrapped(const Bytes& elements, const Region& region) {
  forEachRun(region, [&](std::span<std::byte> run, std::size_t offset) {
    std::memcpy(run.data(), &elements[offset], run.size());
  });
}

void takeFromCaller(const Region& wrapped, const Region& target) {
  const Bytes packed = wrapped.isUnbroken() ? Bytes() : packWrapped(wrapped);
  upload(packed.empty() ? wrapped.wrappedBytes().data() : packed.data(), target);
  target.storage->wait();
}

void giveToCaller(const Region& source, const Region& wrapped) {
  // A download leaves the padding of structs as it finds it.
  Bytes packed = wrapped.isUnbroken() ? Bytes() : packWrapped(wrapped);
  download(source, packed.empty() ? wrapped.wrappedBytes().data() : packed.data());
  finishIntact(*source.storage);
  if (!packed.empty()) unpackWrapped(packed, wrapped);
}

Reservation::Reservation(std::span<const Region> regions) {
  const auto isWanted = [&](const Reservations::Entry& entry) {
    return std::ranges::any_of(regions, [&](const Region& own) { return overlap(own.wrappedBytes(), entry.bytes); });
  };
  std::unique_lock lock(reservations.mutex);
  reservations.released.wait(lock, [&] { return std::ranges::none_of(reservations.entries, isWanted); });
  reservations.entries.reserve(reservations.entries.size() + regions.size());
  for (const Region& region : regions) reservations.entries.push_back({this, region.wrappedBytes()});
}

Reservation::~Reservation() {
  const std::scoped_lock lock(reservations.mutex);
  std::erase_if(reservations.entries, [&](const Reservations::Entry& entry) { return entry.owner == this; });
  reservations.released.notify_all();
}

MirroredMemory::MirroredMemory(const Region& source, const Region& target) : target_(target) {
  if (target.storage != nullptr) requireWritable(target);
  std::array regions{source, target};
  const std::span mirrored(regions.begin(), std::remove_if(regions.begin(), regions.end(), std::not_fn(isMirrored)));
  if (!mirrored.empty()) reservation_.emplace(mirrored);
  if (isMirrored(source)) takeFromCaller(source, source);
}

void MirroredMemory::giveBack() const {
  if (isMirrored(target_)) giveToCaller(target_, target_);
}

}  // namespace brcc::runtime
