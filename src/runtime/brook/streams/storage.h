// Where a stream's elements are.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "runtime/brook/owned.h"
#include "runtime/brook/streams/element_type.h"
#include "runtime/brook/streams/error_log.h"
#include "runtime/device/device.h"
#include "runtime/device/extent.h"
#include "runtime/device/fork.h"

namespace brcc::runtime {

inline bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  return std::max(a.data(), b.data()) < std::min(a.data() + a.size(), b.data() + b.size());
}

/// An array of the caller's.
struct WrappedMemory {
  std::span<std::byte> bytes;
  bool isWritable = true;
};

/// A run of elements. Its own have a buffer for each field. Those that it wraps are in one buffer, as the host lays
/// them out, or else not on the device at all, and then copies stand in for them.
class Storage {
public:
  /// Scratch is written before it is read. `Structs` is scratch that is laid out as on the host, and a `Result` is
  /// scratch that the host is about to download.
  enum class Kind : std::uint8_t { Zeros, Scratch, Structs, Result };

  /// Throws if the device cannot hold it.
  Storage(device::Device& device, ElementType type, std::size_t count, Kind kind);
  Storage(device::Device& device, ElementType type, WrappedMemory wrapped, bool triesDevice = true);
  Storage(device::Device& device, ElementType type, std::unique_ptr<device::Buffer> buffer);

  /// Itself if that is its type. Otherwise an *alias*, which lives as long as this does: the buffer of that field, as
  /// an array of other elements in the host's layout.
  Storage& seenAs(const ElementType& type, unsigned field);
  /// Whether the two have a buffer in common, in which they count differently.
  bool aliases(const Storage& other) const {
    return this != &other && original_ == other.original_ &&
           (original_ == this || original_ == &other || field_ == other.field_);
  }

  device::Device& device() const { return device_; }
  const ElementType& type() const { return type_; }
  const WrappedMemory& wrapped() const { return wrapped_; }
  bool isOnDevice() const { return !original_->buffers_.empty(); }
  bool isInHostsReach() const { return !isOnDevice() || !device_.info().hasCommandQueue; }
  bool mayShareMemoryWith(const Storage& other) const {
    return this == &other || aliases(other) || overlap(wrapped_.bytes, other.wrapped_.bytes);
  }

  /// Whether the elements of each field follow each other without gaps.
  bool isPlanar() const { return isPlanar_; }
  /// Whether it has a buffer for each field, which is neither the caller's memory nor another storage's.
  bool ownsItsPlanes() const { return isPlanar_ && original_ == this && wrapped_.bytes.empty(); }
  /// Where a field is in the first element, and the bytes from there to the next.
  struct Layout {
    std::size_t offset, step;
  };
  Layout layoutOf(unsigned field) const {
    return isPlanar_ ? Layout{0, type_.fields[field].format.bytes()}
                     : Layout{type_.fields[field].hostOffset, type_.hostSize};
  }
  device::Buffer& buffer(unsigned field) const { return *original_->buffers_[field_ + (isPlanar_ ? field : 0)]; }
  std::byte* hostDataOf(unsigned field) const {
    return (isOnDevice() ? buffer(field).hostData() : wrapped_.bytes.data()) + layoutOf(field).offset;
  }
  /// The same for a while: `access` keeps the bytes in the host's layout.
  std::byte* hostDataOf(unsigned field, std::optional<device::HostAccess>& access) const {
    return isOnDevice() ? access.emplace(buffer(field)).data() + layoutOf(field).offset : hostDataOf(field);
  }

  /// Records work that uses the storage.
  void track(device::Ticket ticket) { device::raiseTo(original_->lastTicket_, ticket); }
  device::Ticket lastTicket() const { return original_->lastTicket_; }
  /// Queues any of it that the device has put off, and gives the last ticket.
  device::Ticket startWork() const;
  /// Returns when all of that work is over, whether or not it succeeded.
  void wait() const;
  /// Moves what the device knows of failed work into `damage`, and says whether there was any.
  bool collectDamage();
  /// How often damage has been collected, and its latest cause.
  unsigned damageCount() const { return original_->damageCount_; }
  std::shared_ptr<Report> damage() const;
  /// Set once a copy to or from the program's memory has been left running.
  std::atomic<bool> hadAsyncCopy = false;
  /// Set once any stream over these elements may have an error. Until then, none need ask its ancestors.
  std::atomic<bool> hadError = false;

private:
  Storage(Storage& original, ElementType type, unsigned field);

  Storage* original_ = this;  ///< It has the buffers, their tickets and their damage.
  unsigned field_ = 0;
  std::vector<std::unique_ptr<Storage>> aliases_;
  device::Device& device_;
  ElementType type_;
  WrappedMemory wrapped_;
  bool isPlanar_;
  std::vector<Owned<device::Buffer>> buffers_;
  std::atomic<device::Ticket> lastTicket_ = 0;
  mutable device::ForkSafeMutex mutex_;
  std::shared_ptr<Report> damage_;
  std::atomic<unsigned> damageCount_ = 0;
};

}  // namespace brcc::runtime
