// Where a stream's elements are, and how a shader sees them.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "runtime/brook/owned.h"
#include "runtime/brook/streams/element_type.h"
#include "runtime/brook/streams/error_log.h"
#include "runtime/brook/streams/extent.h"
#include "runtime/device/device.h"
#include "runtime/device/fork.h"

namespace brcc::runtime {

class Storage;

/// Elements of a storage laid out as the rectangle of an IL resource.
struct Surface {
  Storage* storage = nullptr;
  std::size_t first = 0;  ///< The element at (0, 0).
  std::uint32_t width = 0, height = 0, pitch = 0;
  std::uint32_t missing = 0;  ///< From the last row.
  Extent shape{};             ///< What the kernel takes the stream's size to be.
  /// Whether element i is at (i % width, i / width) instead of at its own x and y.
  bool isTranslated = false;

  device::View view(unsigned field) const;
};

/// The length of the rows that `count` elements are folded into: a power of two, which engines need not divide by.
std::uint32_t translatedWidth(const device::DeviceInfo& device, std::size_t count);

inline bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  return std::max(a.data(), b.data()) < std::min(a.data() + a.size(), b.data() + b.size());
}

/// A box of elements in a storage: a stream or a sub-stream.
struct Region {
  Storage* storage = nullptr;
  Extent offset{};
  Extent shape{};

  unsigned rank() const;
  std::size_t first() const;
  bool isEmpty() const { return countOf(shape) == 0; }
  bool isUnbroken() const;
  bool overlaps(const Region& other) const;
  /// The caller's memory from the first element to the last; empty unless the storage wraps some.
  std::span<std::byte> wrappedBytes() const;
  /// Whether `surface` holds the elements, and does not only say how they would be laid out.
  bool hasSurface() const { return rank() <= 2 || isUnbroken(); }
  bool isTranslated() const;
  Surface surface() const;
  /// These hold all from the first element to the last, with what lies between, so an index needs the storage's
  /// strides.
  Surface asOneRow() const;
  Surface folded() const;
  std::string shapeText() const { return toText(shape, rank()); }
  Region part(const Extent& from, const Extent& size) const { return {storage, sum(offset, from), size}; }
  bool operator==(const Region&) const = default;
};

/// The caller's array of elements that a stream wraps.
struct WrappedMemory {
  std::span<std::byte> bytes;
  bool isWritable = false;
  bool isInPlace = false;  ///< It is the storage's one buffer. Otherwise the buffers mirror it.
};

/// A buffer for each field, holding the elements with x fastest and no gaps.
class Storage {
public:
  /// Throws if the device cannot hold it. Scratch is written before it is read, so it need not start as zeros.
  Storage(device::Device& device, ElementType type, unsigned rank, const Extent& shape, bool isScratch = false,
          std::optional<WrappedMemory> wrapped = {});

  device::Device& device() const { return device_; }
  const ElementType& type() const { return type_; }
  unsigned rank() const { return rank_; }
  const Extent& shape() const { return shape_; }
  device::Buffer& buffer(unsigned field) const { return *buffers_[field]; }
  const std::optional<WrappedMemory>& wrapped() const { return wrapped_; }
  Region whole() { return {this, {}, shape_}; }

  /// Records work that uses the storage.
  void track(device::Ticket ticket) { device::raiseTo(lastTicket_, ticket); }
  device::Ticket lastTicket() const { return lastTicket_; }
  /// Queues any of it that the device has put off, and gives the last ticket.
  device::Ticket startWork() const;
  /// Returns when all of that work is over, whether or not it succeeded.
  void wait() const;
  /// Moves what the device knows of failed work into `damage`, and says whether there was any.
  bool collectDamage();
  /// How often damage has been collected, and its latest cause.
  unsigned damageCount() const { return damageCount_; }
  std::shared_ptr<Report> damage() const;
  /// Set once a copy to or from the program's memory has been left running.
  std::atomic<bool> hadAsyncCopy = false;
  /// Set once any stream over these elements may have an error. Until then, none need ask its ancestors.
  std::atomic<bool> hadError = false;

private:
  device::Device& device_;
  ElementType type_;
  unsigned rank_;
  Extent shape_;
  std::optional<WrappedMemory> wrapped_;
  std::vector<Owned<device::Buffer>> buffers_;
  std::atomic<device::Ticket> lastTicket_ = 0;
  mutable device::ForkSafeMutex damageMutex_;
  std::shared_ptr<Report> damage_;
  std::atomic<unsigned> damageCount_ = 0;
};

inline unsigned Region::rank() const { return storage->rank(); }

}  // namespace brcc::runtime
