// Where a device cannot work in the memory that a stream wraps, the stream's buffers mirror it. An operation copies the
// elements that it uses to the mirror first, and those that it wrote back afterwards. Meanwhile it reserves that part
// of the memory, so that operations of other threads on the same part take turns and cannot undo each other.
#pragma once

#include "runtime/brook/streams/transfer.h"

namespace brcc::runtime {

bool isMirrored(const Region& region);
/// Throws if the region wraps constant memory.
void requireWritable(const Region& region);

/// These move between wrapped memory and an array of just the region's elements.
Bytes packWrapped(const Region& region);
void unpackWrapped(const Bytes& elements, const Region& region);

/// Copies what `wrapped` has in the caller's memory to a region of its shape on the device, or from there.
void takeFromCaller(const Region& wrapped, const Region& target);
void giveToCaller(const Region& source, const Region& wrapped);

/// Waits until no other thread has reserved any of the memory from each region's first element to its last.
class Reservation {
public:
  explicit Reservation(std::span<const Region> regions);
  ~Reservation();
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
};

/// All of that for a transfer, which reads all of `source` and writes all of `target`. Either may be absent, or be of
/// an ordinary stream.
class MirroredMemory {
public:
  MirroredMemory(const Region& source, const Region& target);
  /// Once the target has been written.
  void giveBack() const;

private:
  Region target_;
  std::optional<Reservation> reservation_;
};

}  // namespace brcc::runtime
