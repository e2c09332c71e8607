// Finds races: two threads reach one word, one of them changes it, and nothing orders them.
//
// A barrier orders the threads of a group. In a shader that needs lockstep, those of a wavefront are also ordered by
// any instruction that all of them run together. Both advance one clock, so an access is known by its thread and its
// time. Each word remembers its last write and at most two reads, which is enough because wavefronts take turns.
#pragma once

#include <optional>

#include "core/il/program.h"

namespace brcc::check {

struct Stamp {
  std::uint32_t thread = 0;
  std::uint32_t time = 0;  ///< 0 if there has been no access.
};

class Clock {
public:
  explicit Clock(const il::Program& program)
      : threadsPerGroup_(program.threadsPerGroup), hasLockstep_(program.needsLockstep) {}

  void startGroup() { lastBarrier_ = now_ = 1; }
  void passBarrier() { lastBarrier_ = ++now_; }
  /// All threads of the running wavefront are at one instruction.
  void passLockstep() { ++now_; }

  Stamp stamp(std::uint32_t thread) const { return {thread, now_}; }
  /// Whether `earlier` is sure to come before what the thread does now.
  bool isOrdered(Stamp earlier, std::uint32_t thread) const;
  /// Whether the threads are of one wavefront, and would be ordered if it were not divided.
  bool areInLockstep(std::uint32_t first, std::uint32_t second) const;

private:
  bool areInOneGroup(std::uint32_t first, std::uint32_t second) const {
    return threadsPerGroup_ != 0 && first / threadsPerGroup_ == second / threadsPerGroup_;
  }

  std::uint32_t threadsPerGroup_;
  bool hasLockstep_;
  std::uint32_t now_ = 1, lastBarrier_ = 1;
};

/// The access that another one races with.
struct Rival {
  std::uint32_t thread;
  bool wrote;
};

/// The recent accesses to an element of up to four lanes. All zeros is one that has had none.
class AccessHistory {
public:
  bool isWritten() const { return write_.time != 0; }

  std::optional<Rival> read(const Clock& clock, std::uint32_t thread, unsigned lanes);
  /// Of the `lanes` that it stores, only `changed` can race: any order of equal stores has one result.
  std::optional<Rival> write(const Clock& clock, std::uint32_t thread, unsigned lanes, unsigned changed, bool isAtomic);

private:
  Stamp write_;
  std::array<Stamp, 2> reads_;
  std::uint8_t writtenLanes_ = 0, changedLanes_ = 0;
  std::array<std::uint8_t, 2> readLanes_{};
  bool wasAtomic_ = false;
};

}  // namespace brcc::check
