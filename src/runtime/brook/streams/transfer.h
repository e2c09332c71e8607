// Moves elements between regions, and between those and the host.
#pragma once

#include <vector>

#include "runtime/brook/streams/region.h"

namespace brcc::runtime {

using Bytes = std::vector<std::byte>;

/// The regions have one shape and the same fields. They may overlap, be on different devices, or be only in the
/// caller's memory, which is then free again when this returns.
void copy(const Region& source, const Region& target);

/// The host's side is an array of the stream's C++ type. These may return before the copy is complete, but never throw
/// while the device still uses the host's memory.
void startUpload(const void* source, const Region& target);
void startDownload(const Region& source, void* target, bool isAsync = false);

/// Waits, and throws if the storage is damaged: the device cannot follow damage through the host, so it stops here.
void finishIntact(Storage& storage);

/// These start the transfer and finish it.
void upload(const void* source, const Region& target);
Bytes download(const Region& source);

/// `element` is laid out as the host has it.
void fill(const Region& target, const void* element);

/// Repeats or skips elements in each dimension to fill the target's shape, through the host.
void resample(const Region& source, const Region& target);

}  // namespace brcc::runtime
