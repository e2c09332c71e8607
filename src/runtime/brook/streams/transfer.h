// Moves elements between regions and the host.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/brook/streams/storage.h"

namespace brcc::runtime {

using Bytes = std::vector<std::byte>;

/// The host's side is an array of the stream's C++ type. These may return before the copy is complete, but
/// never throw while the device still uses the host's memory.
void upload(const void* source, const Region& target);
void download(const Region& source, void* target, bool isAsync = false);

/// The host's side holds one field of each element, without gaps. If these throw, all work on the storage is over.
void startUpload(const void* source, const Region& target, unsigned field);
void startDownload(const Region& source, void* target, unsigned field, bool isAsync = false);
/// Waits, and throws if the storage is damaged: the device cannot follow damage through the host, so it stops here.
void finishIntact(Storage& storage);

/// These start the transfer and finish it.
void uploadField(const Bytes& source, const Region& target, unsigned field);
Bytes downloadField(const Region& source, unsigned field);

/// The regions have one shape and type; they may overlap, or be on different devices.
void copy(const Region& source, const Region& target);

/// Runs of elements at equal distances in a storage, whatever its shape.
struct Rows {
  Storage* storage;
  std::size_t first;
  std::uint32_t pitch;

  std::size_t startOf(std::size_t row) const { return first + row * pitch; }
};

/// The storages have one type and device.
void copyRows(const Rows& source, const Rows& target, std::size_t width, std::size_t height);

/// Copies the first `count` elements between unbroken regions of one type on one device, whatever their shapes.
void copyRun(const Region& source, const Region& target, std::size_t count);

/// Repeats or skips elements in each dimension to fill the target's shape, through the host.
void resample(const Region& source, const Region& target);

}  // namespace brcc::runtime
