#include "runtime/brook/storage.h"

#include <algorithm>
#include <bit>

#include "brook/SystemRT.h"
#include "runtime/brook/error_log.h"

namespace brcc::runtime {
namespace {

std::atomic<MemoryHandler> memoryHandler = nullptr;

bool needsTranslation(const device::DeviceInfo& device, unsigned rank, const Extent& shape) {
  return rank > 2 || shape[0] > device.maxWidth;
}

/// It depends on the count alone, so that streams of one shape line up, and never falls as the count rises.
std::uint32_t translatedWidth(const device::DeviceInfo& device, std::size_t count) {
  constexpr std::size_t usualWidth = 4096;
  const std::size_t needed = std::bit_ceil((count - 1) / device.maxHeight + 1);
  return std::min({std::max(usualWidth, needed), count, std::size_t{device.maxWidth}});
}

std::unique_ptr<device::Buffer> allocate(device::Device& device, std::size_t bytes, bool isScratch) {
  try {
    return isScratch ? device.allocateScratch(bytes) : device.allocate(bytes);
  } catch (const device::Error&) {
    const MemoryHandler handler = memoryHandler;
    if (handler == nullptr) throw;
    handler();
    return device.allocate(bytes);
  }
}

}  // namespace

device::View Surface::view(unsigned field) const {
  const device::Format format = storage->type().fields[field].format;
  return {&storage->buffer(field), first * format.bytes(), width, height, pitch, format};
}

std::size_t Region::first() const { return linearIndex(offset, storage->shape()); }

bool Region::isUnbroken() const { return unbrokenRank(shape, storage->shape()) == maxRank; }

bool Region::overlaps(const Region& other) const {
  if (storage != other.storage) return false;
  for (unsigned i = 0; i < maxRank; ++i)
    if (offset[i] >= other.offset[i] + other.shape[i] || other.offset[i] >= offset[i] + shape[i]) return false;
  return true;
}

Surface Region::surface() const {
  const device::DeviceInfo& device = storage->device().info();
  if (!needsTranslation(device, rank(), shape))
    return {storage, first(), shape[0], shape[1], shape[1] == 1 ? shape[0] : storage->shape()[0], shape, false};
  const std::size_t count = countOf(shape);
  const std::uint32_t width = translatedWidth(device, count);
  return {storage, first(), width, static_cast<std::uint32_t>((count - 1) / width + 1), width, shape, true};
}

Storage::Storage(device::Device& device, ElementType type, unsigned rank, const Extent& shape, bool isScratch)
    : device_(device), type_(std::move(type)), rank_(rank), shape_(shape) {
  const device::DeviceInfo& info = device.info();
  std::size_t count = countOf(shape);
  if (rank == 2 ? shape[0] > info.maxWidth || shape[1] > info.maxHeight
                : count > std::uint64_t{info.maxWidth} * info.maxHeight)
    throw Failure(brook::BR_ERROR_NOT_SUPPORTED, "the size {} is beyond the {} engine's limit of {} x {}",
                  toText(shape, rank), info.engine, info.maxWidth, info.maxHeight);
  // The last row of a translated surface is whole, wherever in the storage its region ends.
  const bool isPadded = needsTranslation(info, rank, shape);
  if (isPadded) count += translatedWidth(info, count);
  for (const Field& field : type_.fields)
    buffers_.emplace_back(allocate(device, count * field.format.bytes(), isScratch && !isPadded).release());
}

void Storage::track(device::Ticket ticket) {
  device::Ticket last = lastTicket_.load(std::memory_order_relaxed);
  while (last < ticket && !lastTicket_.compare_exchange_weak(last, ticket)) continue;
}

}  // namespace brcc::runtime

void brook::setMemoryHandle(MemoryHandler handler) { brcc::runtime::memoryHandler = handler; }
