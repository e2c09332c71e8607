// Moves elements between regions and the host.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/brook/storage.h"

namespace brcc::runtime {

using Bytes = std::vector<std::byte>;

/// The host's side is an array of the stream's C++ type. These may return before the copy is complete, but
/// never throw while the device still uses the host's memory.
void upload(const void* source, const Region& target);
void download(const Region& source, void* target);

/// The host's side holds one field of each element, without gaps. These wait, and throw if the storage is damaged.
void uploadField(const Bytes& source, const Region& target, unsigned field);
Bytes downloadField(const Region& source, unsigned field);

/// The regions have one shape and type; they may overlap, or be on different devices.
void copy(const Region& source, const Region& target);

/// Copies `count` consecutive elements between unbroken regions of one type on one device, whatever their shapes.
void copyRun(const Region& source, std::size_t from, const Region& target, std::size_t to, std::size_t count);

/// Repeats or skips elements in each dimension to fill the target's shape.
void resample(const Region& source, const Region& target);

}  // namespace brcc::runtime
