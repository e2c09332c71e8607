#include "runtime/brook/streams/storage.h"

#include <algorithm>
#include <bit>

#include "brook/SystemRT.h"

namespace brcc::runtime {
namespace {

std::atomic<MemoryHandler> memoryHandler = nullptr;

bool needsTranslation(const device::DeviceInfo& device, unsigned rank, const Extent& shape) {
  return rank > 2 || shape[0] > device.maxWidth;
}

Surface foldedRun(const Region& region, std::uint32_t count) {
  const std::uint32_t width = translatedWidth(region.storage->device().info(), count);
  const std::uint32_t height = (count - 1) / width + 1;
  return {region.storage, region.first(), width, height, width, width * height - count, region.shape, true};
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

std::unique_ptr<device::Buffer> wrapInPlace(device::Device& device, const ElementType& type,
                                            std::span<std::byte> memory) {
  // Engines read a narrow element from the aligned word around it.
  const bool straddlesWords =
      type.fields[0].format.channelBytes() == 2 && reinterpret_cast<std::uintptr_t>(memory.data()) % 2 != 0;
  return type.isPacked() && !straddlesWords ? device.wrap(memory) : nullptr;
}

}  // namespace

std::uint32_t translatedWidth(const device::DeviceInfo& device, std::size_t count) {
  constexpr std::size_t leastWidth = 2, usualWidth = 4096;
  const std::size_t needed = (count - 1) / device.maxHeight + 1;
  return std::bit_ceil(std::max(std::clamp(count, leastWidth, usualWidth), needed));
}

device::View Surface::view(unsigned field) const {
  const device::Format format = storage->type().fields[field].format;
  return {&storage->buffer(field), first * format.bytes(), width, height, pitch, format, missing};
}

std::size_t Region::first() const { return linearIndex(offset, storage->shape()); }

bool Region::isUnbroken() const { return unbrokenRank(shape, storage->shape()) == maxRank; }

bool Region::overlaps(const Region& other) const {
  if (storage != other.storage || isEmpty() || other.isEmpty()) return false;
  for (unsigned i = 0; i < maxRank; ++i)
    if (offset[i] >= other.offset[i] + other.shape[i] || other.offset[i] >= offset[i] + shape[i]) return false;
  return true;
}

std::span<std::byte> Region::wrappedBytes() const {
  if (!storage->wrapped() || isEmpty()) return {};
  const std::size_t bytes = storage->type().hostSize;
  return storage->wrapped()->bytes.subspan(first() * bytes, asOneRow().width * bytes);
}

bool Region::isTranslated() const { return needsTranslation(storage->device().info(), rank(), shape); }

Surface Region::surface() const {
  if (isTranslated()) return foldedRun(*this, countOf(shape));
  return {storage, first(), shape[0], shape[1], shape[1] == 1 ? shape[0] : storage->shape()[0], 0, shape};
}

Surface Region::asOneRow() const {
  const std::uint32_t span = linearIndex(difference(shape, unitShape), storage->shape()) + 1;
  return {storage, first(), span, 1, span, 0, shape};
}

Surface Region::folded() const { return foldedRun(*this, asOneRow().width); }

Storage::Storage(device::Device& device, ElementType type, unsigned rank, const Extent& shape, bool isScratch,
                 std::optional<WrappedMemory> wrapped)
    : device_(device), type_(std::move(type)), rank_(rank), shape_(shape), wrapped_(wrapped) {
  const device::DeviceInfo& info = device.info();
  const std::size_t count = countOf(shape);
  if (rank == 2 ? shape[0] > info.maxWidth || shape[1] > info.maxHeight
                : count > std::uint64_t{info.maxWidth} * info.maxHeight)
    throw Failure(brook::BR_ERROR_NOT_SUPPORTED, "the size {} is beyond the {} engine's limit of {} x {}",
                  toText(shape, rank), info.engine, info.maxWidth, info.maxHeight);
  buffers_.reserve(type_.fields.size());
  if (std::unique_ptr<device::Buffer> buffer = wrapped_ ? wrapInPlace(device, type_, wrapped_->bytes) : nullptr) {
    wrapped_->isInPlace = true;
    buffers_.emplace_back(buffer.release());
    return;
  }
  for (const Field& field : type_.fields)
    buffers_.emplace_back(allocate(device, count * field.format.bytes(), isScratch).release());
}

device::Ticket Storage::startWork() const {
  device::Ticket ticket = lastTicket_;
  for (const Owned<device::Buffer>& buffer : buffers_) ticket = std::max(ticket, buffer->startDeferredWork());
  return ticket;
}

void Storage::wait() const {
  if (const device::Ticket ticket = startWork(); ticket != 0) device_.wait(ticket);
}

bool Storage::collectDamage() {
  std::exception_ptr cause;
  for (const Owned<device::Buffer>& buffer : buffers_)
    if (!cause) cause = buffer->damage();
  if (!cause) return false;
  try {
    std::rethrow_exception(cause);
  } catch (const std::exception& failure) {
    const std::lock_guard lock(damageMutex_);
    damage_ = std::make_shared<Report>(brook::BR_ERROR_KERNEL, "queued work", failure);
    hadError = true;
    ++damageCount_;
  }
  for (const Owned<device::Buffer>& buffer : buffers_) buffer->forgetDamage();
  return true;
}

std::shared_ptr<Report> Storage::damage() const {
  const std::lock_guard lock(damageMutex_);
  return damage_;
}

}  // namespace brcc::runtime

void brook::setMemoryHandle(MemoryHandler handler) { brcc::runtime::memoryHandler = handler; }
