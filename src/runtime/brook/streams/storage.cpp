#include "runtime/brook/streams/storage.h"

#include <algorithm>
#include <bit>

#include "brook/SystemRT.h"
#include "runtime/brook/calls/deferred_logs.h"

namespace brcc::runtime {
namespace {

std::atomic<MemoryHandler> memoryHandler = nullptr;

std::unique_ptr<device::Buffer> allocate(device::Device& device, std::size_t bytes, Storage::Kind kind) {
  try {
    if (kind == Storage::Kind::Result) return device.allocateResult(bytes);
    return kind == Storage::Kind::Zeros ? device.allocate(bytes) : device.allocateScratch(bytes);
  } catch (const device::Error&) {
    const MemoryHandler handler = memoryHandler;
    if (handler == nullptr) throw;
    handler();
    return device.allocate(bytes);
  }
}

/// Engines read a narrow channel from the aligned word around it, and count the channels of structs in an `int`.
bool suitsEngines(const ElementType& type, std::span<std::byte> memory) {
  const auto straddlesWords = [&](const Field& field) {
    return field.format.channelBytes() == 2 && reinterpret_cast<std::uintptr_t>(memory.data()) % 2 != 0;
  };
  return type.isAligned() && std::ranges::none_of(type.fields, straddlesWords) &&
         (type.isPacked() || memory.size() <= maxElements);
}

}  // namespace

Storage::Storage(device::Device& device, ElementType type, std::size_t count, Kind kind)
    : device_(device), type_(std::move(type)), isPlanar_(kind != Kind::Structs || type_.isPacked()) {
  buffers_.resize(isPlanar_ ? type_.fields.size() : 1);
  for (unsigned field = 0; field < buffers_.size(); ++field)
    buffers_[field].reset(allocate(device, count * layoutOf(field).step, kind).release());
}

Storage::Storage(device::Device& device, ElementType type, WrappedMemory wrapped, bool triesDevice)
    : device_(device), type_(std::move(type)), wrapped_(wrapped), isPlanar_(type_.isPacked()) {
  if (!triesDevice || !suitsEngines(type_, wrapped.bytes)) return;
  if (std::unique_ptr<device::Buffer> buffer = device.wrap(wrapped.bytes)) buffers_.emplace_back(buffer.release());
}

Storage::Storage(device::Device& device, ElementType type, std::unique_ptr<device::Buffer> buffer)
    : device_(device), type_(std::move(type)), isPlanar_(type_.isPacked()) {
  buffers_.emplace_back(buffer.release());
}

Storage::Storage(Storage& original, ElementType type, unsigned field)
    : original_(&original),
      field_(field),
      device_(original.device_),
      type_(std::move(type)),
      wrapped_(original.wrapped_),
      isPlanar_(type_.isPacked()) {}

Storage& Storage::seenAs(const ElementType& type, unsigned field) {
  if (type == type_) return *this;
  const std::lock_guard lock(mutex_);
  for (const std::unique_ptr<Storage>& alias : aliases_)
    if (alias->field_ == field && alias->type_ == type) return *alias;
  return *aliases_.emplace_back(new Storage(*this, type, field));
}

device::Ticket Storage::startWork() const {
  device::Ticket ticket = lastTicket();
  for (const Owned<device::Buffer>& buffer : original_->buffers_)
    ticket = std::max(ticket, buffer->startDeferredWork());
  return ticket;
}

void Storage::wait() const {
  if (const device::Ticket ticket = startWork(); ticket != 0) device_.wait(ticket);
  if (device_.info().hasCommandQueue) printDeferredLogs();
}

bool Storage::collectDamage() {
  if (original_ != this) return original_->collectDamage();
  std::exception_ptr cause;
  for (const Owned<device::Buffer>& buffer : buffers_)
    if (!cause) cause = buffer->damage();
  if (!cause) return false;
  try {
    std::rethrow_exception(cause);
  } catch (const std::exception& failure) {
    const std::lock_guard lock(mutex_);
    damage_ = std::make_shared<Report>(brook::BR_ERROR_KERNEL, "queued work", failure);
    hadError = true;
    ++damageCount_;
  }
  for (const Owned<device::Buffer>& buffer : buffers_) buffer->forgetDamage();
  return true;
}

std::shared_ptr<Report> Storage::damage() const {
  const std::lock_guard lock(original_->mutex_);
  return original_->damage_;
}

}  // namespace brcc::runtime

void brook::setMemoryHandle(MemoryHandler handler) { brcc::runtime::memoryHandler = handler; }
