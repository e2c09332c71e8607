// Some of the elements of a storage, as an array of up to four axes: a stream, a sub-stream, or any other view.
#pragma once

#include <string>

#include "runtime/brook/streams/storage.h"

namespace brcc::runtime {

/// As the host API takes it: "{width, height}".
std::string toText(const Extent& extent, unsigned rank);

struct Region {
  /// The storage's first elements, with x fastest.
  static Region dense(Storage& storage, unsigned rank, const Extent& shape) {
    return {&storage, rank, shape, stridesOf(shape)};
  }

  Storage* storage = nullptr;
  unsigned rank = 0;
  Extent shape{};
  Strides strides{};
  std::int64_t first = 0;  ///< The element at position 0.

  const ElementType& type() const { return storage->type(); }
  device::Device& device() const { return storage->device(); }
  bool isEmpty() const { return countOf(shape) == 0; }
  bool isUnbroken() const { return brcc::isUnbroken(shape, strides); }
  /// Whether each field is one run of bytes in a buffer.
  bool isDense() const { return isUnbroken() && storage->isOnDevice() && storage->isPlanar(); }
  std::string shapeText() const { return toText(shape, rank); }

  Region part(const Extent& from, const Extent& size) const {
    return {storage, rank, size, strides, first + offsetOf(from, strides)};
  }
  /// For one that is unbroken: its first elements, in another shape.
  Region reshaped(unsigned newRank, const Extent& newShape) const {
    return {storage, newRank, newShape, stridesOf(newShape), first};
  }
  Region flattened() const { return reshaped(1, {static_cast<std::uint32_t>(countOf(shape)), 1, 1, 1}); }

  /// Whether they may share a byte, also as two storages that wrap the same memory. If that is hard to tell, they may.
  bool overlaps(const Region& other) const;
  /// Whether each position is the same element in both.
  bool coincidesWith(const Region& other) const;

  /// The caller's memory from the lowest element to the highest; empty unless the storage wraps some.
  std::span<std::byte> wrappedBytes() const;

  device::View view(unsigned field) const { return view(field, type().fields[field].format); }
  /// A wider format also takes in the fields that follow in an array of structs.
  device::View view(unsigned field, device::Format format) const;

  bool operator==(const Region&) const = default;
};

/// Elements that are the caller's, or that live as long as this does.
struct OwnedRegion {
  /// Scratch on the device of `model`, for elements like its own.
  OwnedRegion(const Region& model, unsigned rank, const Extent& shape, Storage::Kind kind = Storage::Kind::Scratch)
      : storage(model.device(), model.type(), countOf(shape), kind), region(Region::dense(storage, rank, shape)) {}
  /// An array of the shape of `model` in the host's memory.
  OwnedRegion(const void* array, const ElementType& type, const Region& model);

  Storage storage;
  Region region;
};

}  // namespace brcc::runtime
