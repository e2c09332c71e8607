// How a launch with atomics avoids locked instructions, which cost as much as twenty plain ones.
//
// An *accumulator* is a memory that the kernel only folds values into, by one kind of atomic whose result it drops.
// With *privatisation*, each core folds into a copy of its own with plain instructions, and the copies are then folded
// into the stream. That pays unless the stream is large beside the number of atomics. Any other launch needs locks only
// while several cores run it. Host threads whose launches have atomics on one buffer take turns.
#pragma once

#include <mutex>

#include "runtime/engines/cpu/run.h"
#include "runtime/engines/cpu/workers.h"

namespace brcc::cpu {

class Atomics {
public:
  /// Of the memories that a launch binds.
  explicit Atomics(const lift::Kernel& kernel);

  /// While it lives, no other launch has atomics on the same memory.
  class Turn {
  public:
    Turn(const Atomics& atomics, const Run& run);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

  private:
    llvm::SmallVector<MemoryBounds> memories_;
  };

  bool isEmpty() const { return targets_.empty(); }
  /// Whether no thread can tell in which order the atomics happen.
  bool onlyAccumulate() const { return std::ranges::all_of(targets_, &Target::isAccumulator); }

  /// The first that needs a lock whenever several cores run it, or else the first of all.
  ir::Value firstLocked() const;

  /// Does the units in [begin, end) during a turn, and says whether it took locks.
  bool run(const Run& run, const LinkedCode& code, std::uint64_t begin, std::uint64_t end, Workers& workers,
           Workers::Cost& cost) const;

private:
  struct Target {
    std::size_t memory;
    ir::AtomicKind kind;
    ir::Value first;  ///< Of its atomics.
    bool isWide;      ///< Its atomics have 64 bits.
    bool isAccumulator = true;
  };

  enum class Way : std::uint8_t { Alone, Privatised, Locked };
  struct Plan {
    Way way;
    Schedule schedule;
  };

  /// `cost` is what a unit takes on one core, without locks.
  Plan planFor(const Run& run, std::uint64_t units, float cost, unsigned cores) const;
  bool mayPrivatise(const Run& run) const;
  void runPrivately(const Run& run, const LinkedCode& code, std::uint64_t begin, std::uint64_t end,
                    std::span<std::mutex> stripes) const;

  std::vector<Target> targets_;
  float eachThread_ = 0;  ///< The atomics of one thread, roughly.
};

}  // namespace brcc::cpu
